"""report.html, and the summary that a notebook shows. The templates, style and scripts are in page/."""

from base64 import b64encode
from functools import cache
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from genewire import __version__
from genewire.links import DECIDED, as_links, found, with_directions
from genewire.report import methods, motifs, wording
from genewire.report.payload import payload
from genewire.result import Result

PAGE = Path(__file__).with_name("page")
SCRIPTS = ("elements.js", "data.js", "network.js", "table.js", "charts.js", "gene.js", "main.js")
_BEST = 10  # rows of a short list
_NOTEBOOK_LINKS = 150


def write(result: Result, path: Path) -> None:
    edges = with_directions(result.edges)
    reported = found(result, edges)
    links = as_links(reported)
    has_loops = "probability" in links and "link_probability" not in links
    page = _template("report.html").render(
        version=__version__,
        source=PurePath(str(result.data.detected.get("source", ""))).name,
        result=result,
        noun=wording.noun(links),
        design=wording.design(result.data),
        finding=wording.finding(result, links),
        limits=wording.limits(result),
        method=methods.paragraph(result),
        diagnostics=methods.diagnostics(result),
        decided=DECIDED,
        hubs=motifs.hubs(links, _BEST),
        loops=motifs.loops(links, _BEST) if has_loops else None,
        longest_loop=motifs.LONGEST_LOOP,
        markov=_markov_pairs(result) if "markov" in result.tables else [],
        dominant=_dominant_genes(result) if "dominance" in result.tables else [],
        style=_source("style.css"),
        script=Markup("\n").join(map(_source, SCRIPTS)),
        payload=payload(result, pd.concat([reported, edges.drop(reported.index)]), len(links)),
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def summary(result: Result) -> str:
    """A fragment with no script: the finding, a picture and the best links."""
    from genewire.report import figure

    edges = with_directions(result.edges)
    links = as_links(found(result, edges))
    drawn = links.head(_NOTEBOOK_LINKS)
    picture = figure.image(figure.draw(drawn, result.data), "svg") if len(drawn) else b""
    best = as_links(edges, _BEST)
    best.loc[~best["decided"], "sign"] += " (direction undecided)"
    return _template("notebook.html").render(
        finding=wording.finding(result, links),
        warnings=result.warnings,
        picture=b64encode(picture).decode(),
        cut=len(drawn) if len(drawn) < len(links) else 0,
        best=best.drop(columns=["decided", "mc_error", "sign_probability"], errors="ignore"),
    )


def _markov_pairs(result: Result) -> list[dict]:
    """The most confident pairs, each with the plain correlation of its genes."""
    data, pairs = result.data, result.tables["markov"].nlargest(_BEST, "confidence").to_dict("records")
    for pair in pairs:
        genes = [pair["gene_a"], pair["gene_b"]]
        values = data.values[:, data.index.get_indexer(genes)]
        values = values[~np.isnan(values).any(axis=1)]
        numeric = len(values) > 2 and np.ptp(values, axis=0).all() and data.levels.keys().isdisjoint(genes)
        pair["correlation"] = np.corrcoef(values.T)[0, 1] if numeric else None
    return pairs


def _dominant_genes(result: Result) -> list[dict]:
    return result.tables["dominance"].query("score > 0").nlargest(_BEST, "score").to_dict("records")


def _source(name: str) -> Markup:
    return Markup((PAGE / name).read_text(encoding="utf-8"))


@cache
def _template(name: str) -> Template:
    templates = Environment(
        loader=FileSystemLoader(PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["plain"] = wording.plain
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates.get_template(name)
