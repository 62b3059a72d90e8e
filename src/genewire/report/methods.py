"""How a network was made: a paragraph for a paper, its sources, and the method's checks on itself."""

from typing import NamedTuple

import numpy as np

from genewire import __version__
from genewire.errors import some
from genewire.links import run_fdr
from genewire.report.wording import count, design, noun, plain
from genewire.result import Result


class Method(NamedTuple):
    summary: str
    sources: tuple[str, ...]


_OATES = "Oates et al. (2014). Causal network inference using biochemical kinetics. Bioinformatics 30(17)."
_GRZEGORCZYK = "Grzegorczyk, Aderhold and Husmeier (2015). Network reconstruction with realistic models."
_FRIEDMAN = "Friedman, Linial, Nachman and Pe'er (2000). Using Bayesian networks to analyze expression data."
_CHEMA = (
    "Each gene's rate of change was matched to Michaelis-Menten terms of its regulators, and edge "
    "probabilities were averaged over all signed sets of regulators up to the fan-in"
)
METHODS = {
    "kinetic": Method(
        "Each gene was given a kinetic equation, with decay and saturating responses to its regulators, that "
        "was integrated between samples. Edge probabilities were averaged over sets of regulators by Gibbs "
        "sampling. The model builds on Oates et al. (2014) and Grzegorczyk et al. (2015).",
        (_OATES, _GRZEGORCZYK),
    ),
    "chema": Method(f"{_CHEMA} (CheMA; Oates et al. 2014).", (_OATES,)),
    "ichema": Method(f"{_CHEMA} (iCheMA; Grzegorczyk et al. 2015).", (_OATES, _GRZEGORCZYK)),
    "bayesnet": Method(
        "Bayesian networks were learnt by a score-based search, following Friedman et al. (2000). A "
        "direction that equivalent graphs leave open shares the link's probability with its reverse.",
        (_FRIEDMAN,),
    ),
    "ic": Method(
        "Links and directions were derived from tests of conditional independence, by inductive causation "
        "(Pearl and Verma 1991).",
        ("Pearl and Verma (1991). A theory of inferred causation.",),
    ),
    "forest": Method(
        "Regulators were ranked by their importance in one random forest per target, as in GENIE3 (Huynh-Thu "
        "et al. 2010) and, for time courses, dynGENIE3 (Huynh-Thu and Geurts 2018).",
        (
            "Huynh-Thu, Irrthum, Wehenkel and Geurts (2010). Inferring regulatory networks from expression "
            "data using tree-based methods. PLoS ONE 5.",
            "Huynh-Thu and Geurts (2018). dynGENIE3: dynamical GENIE3 for the inference of gene networks "
            "from time series expression data. Scientific Reports 8.",
        ),
    ),
}


_REGRESSIONS = {
    "hbr": "hierarchical Bayesian regression (Aderhold et al. 2014)",
    "lasso": "the lasso (Tibshirani 1996)",
    "elasticnet": "the elastic net (Zou and Hastie 2005)",
    "tesla": "Tesla, a sparse regression with change points (Ahmed and Xing 2009)",
    "sbr": "sparse Bayesian regression (Rogers and Girolami 2005)",
    "ggm": "a graphical Gaussian model (Schäfer and Strimmer 2005)",
    "bsa": "Bayesian spline autoregression (Morrissey et al. 2011)",
    "ssm": "a linear state-space model (Beal et al. 2005)",
    "gp": "Gaussian process regression (Rasmussen and Williams 2006)",
    "dbn": "a dynamic Bayesian network with the BGe score (Geiger and Heckerman 1994)",
}
METHODS |= {
    name: Method(f"Each gene's regulators were ranked by {how}.", ()) for name, how in _REGRESSIONS.items()
}


def paragraph(result: Result) -> Method:
    """A paragraph for a paper, and its sources."""
    data, (summary, sources) = result.data, METHODS.get(result.method, Method("", ()))
    options = {"method": result.method, **result.settings, "seed": result.seed}
    settings = ", ".join(f"{name} {plain(value)}" for name, value in options.items() if value is not None)
    sentences = [
        f"The network was inferred with genewire {__version__} ({settings}) from {design(data)}"
        + ("." if len(data.levels) == len(data.genes) else f", on a {data.scale} scale."),
        summary,
    ]
    if data.is_input.any():
        sentences.append(
            f"Measured inputs, which regulate but are not regulated: {some(data.index[data.is_input])}."
        )
    if len(data.prior):
        sentences.append(f"Prior knowledge was given for {count(len(data.prior), 'edge')}.")
    if "probability" in result.edges:
        sentences.append(
            f"{noun(result.edges).capitalize()}s were selected in order of probability, up to an expected "
            f"false discovery rate of {100 * run_fdr(result):g}%."
        )
    return Method(" ".join(filter(None, sentences)), sources)


_DIAGNOSTICS = {
    "chains_agree": "Independent chains agree",
    "largest_mc_error": "Largest Monte Carlo error of a probability",
    "likelihood_power": "Weight given to each sample (1 is full)",
    "residual_inflation": "Misfit shared between genes (1 is none)",
    "rows": "Intervals and steady states used",
    "time_unit": "Typical sampling interval",
    "models": "Sets of regulators weighed",
    "model": "Local model",
    "best_score": "Log score of the best graph",
    "effective_samples": "Independent samples that the data is worth",
}


def diagnostics(result: Result) -> dict[str, str]:
    checks = {
        _DIAGNOSTICS.get(name, name.replace("_", " ").capitalize()): plain(value)
        for name, value in result.diagnostics.items()
        if not isinstance(value, list)  # traces are left to run.json
    }
    if "fit" in result.genes and len(fit := result.genes["fit"].dropna()):
        checks["Variation explained, for the median gene"] = f"{max(fit.median(), 0):.0%}"
    checks["Missing values"] = f"{np.isnan(result.data.values).mean():.1%}"
    return checks
