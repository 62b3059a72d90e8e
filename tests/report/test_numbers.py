"""What the page says and draws is what the run's files say, for every method."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import genewire
from genewire.methods import METHODS
from genewire.report import wording
from genewire.simulation import cells, random_cascade, random_circuit, random_genome

QUICK = {"forest": {"trees": 3}, "bayesnet": {"bootstrap": 10}}
FIXTURES = {"regulon": "regulons", "kinetic": "circuit", "singlecell": "screen"}
TITLES = {
    "Sign is right": "sign_probability",
    "Effect": "effect",
    "Evidence": "evidence",
    "Score": "score",
}
CELLS = "all => all.map(row => [...row.cells].map(cell => cell.textContent))"
BARS = "all => all.map(row => [...row.querySelectorAll('rect')].map(bar => bar.height.baseVal.value))"


@pytest.fixture
def table(tmp_path):
    return lambda stem: pd.read_csv(tmp_path / f"run/{stem}.tsv", sep="\t")


@pytest.fixture(scope="module")
def regulons():
    genome = random_genome(400, 8, regulated=0.8)
    return genewire.infer(genome.experiment(samples=48, times=6)[0], prior=genome.prior(), jobs=1)


@pytest.fixture(scope="module")
def screen():
    table = cells.population(0, genes=30, cells=1500, regulators=4, guides=2, hidden=1).table
    return genewire.infer(table, jobs=1)


@pytest.fixture(scope="module")
def course():
    """Counts, of which one library has failed."""
    cascade = random_cascade(genes=300, seed=1, regulators=12, drivers=3, responding=0.4)
    counts = cascade.experiment(doses={"control": 0, "heat": 1}).drop(columns="knockout")
    counts.loc[7, list(cascade.genes)] //= 1000
    return genewire.infer(counts, regulators=cascade.regulators, method="response", jobs=1)


def numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?", text)]


def says(text, value):
    """Whether the last number of a text is the value, to as many digits as it has."""
    digits = re.findall(r"-?[\d,]*\.?\d+(?:e[-+]\d+)?", text)[-1].replace(",", "")
    step = max(10.0 ** -len(digits.partition(".")[2]), abs(value) / 100 * (abs(value) > 999))
    return abs(float(digits) - value * (100 if text.endswith("%") else 1)) <= 0.5001 * step


def pointed(page, picture, row, column):
    """What the picture says of a cell."""
    figure = page.locator(f"[data-picture={picture}]")
    figure.locator(".strip").nth(row).locator("rect").nth(column).hover(force=True)
    return figure.locator("output").inner_text()


def test_a_wrong_number_is_noticed():
    assert says("0.98", 0.9751) and says("undecided, 60%", 0.604) and says("-1.20", -1.2)
    assert not (says("0.98", 0.974) or says("60%", 0.61) or says("1.20", -1.2))


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if method.needs.pairs])
def test_edges_hubs_and_fits(method, show, table, saved, request):
    if method in FIXTURES:
        network = request.getfixturevalue(FIXTURES[method])
    else:
        data = random_circuit(4).experiment(series=3, times=9)
        network = genewire.infer(data, method=method, jobs=1, **QUICK.get(method, {}))
    page, edges = show(network), table("edges").set_index(["regulator", "target"])
    strength = edges.filter(["link_probability", "probability", "score"]).iloc[:, 0]
    q = edges.filter(["link_q_value", "q_value"])
    shown = pd.read_csv(saved(page, "#save-table"), sep="\t").set_index(["regulator", "target"])
    pd.testing.assert_frame_equal(shown[edges.columns], edges.loc[shown.index], check_dtype=False)
    regulating = shown[~shown.get("hidden_cause", shown["decided"] & False)]

    headline, cut = page.inner_text("h1"), page.inner_text("#cut-text")
    assert numbers(cut)[0] == len(regulating) > 0
    assert says(cut.partition(";")[0], strength[shown.index].min())
    if q.shape[1]:
        called = edges.index[q.iloc[:, 0] <= 0.1]
        assert set(map(frozenset, shown.index)) == set(map(frozenset, called))
        assert says(cut.removesuffix(")"), (1 - strength[shown.index]).mean())
        known = [shown["in_prior"].sum(), (~shown["in_prior"]).sum()] if "in_prior" in shown else [len(shown)]
        assert numbers(headline)[: len(known)] == known

    titles, *rows = page.locator("#edge-table tr").evaluate_all(CELLS)
    truth = {title: edges[name] for title, name in TITLES.items() if name in edges} | {
        "Probability": strength
    }
    truth |= {"False share": q.iloc[:, 0]} if q.shape[1] else {}
    truth |= {"Direction is right": edges["probability"] / strength} if "link_probability" in edges else {}
    assert set(titles[3:]) <= {*truth, "In the prior"}
    for row in rows:
        if "Sign is right" in titles:
            assert row[1].endswith("?") == (edges["sign_probability"][row[0], row[2]] < 0.75)
        for title, text in zip(titles, row, strict=True):
            assert title not in truth or says(text, truth[title][row[0], row[2]]), (title, row)

    ends = regulating.reset_index()
    sizes = pd.concat([ends["regulator"], ends.loc[~ends["decided"], "target"]]).value_counts()
    hubs = {gene: int(size) for gene, _, size in page.locator("#hubs tr").evaluate_all(CELLS)[1:]}
    assert hubs == sizes[list(hubs)].to_dict()
    assert sorted(hubs.values(), reverse=True) == sizes[sizes > 1].head(10).tolist()

    genes = table("genes").set_index("gene")
    for gene in ends["target"].unique()[:3]:
        page.fill("#search", gene)
        check_the_fit(page, genes.loc[gene])


def check_the_fit(page, gene):
    """The sentence agrees with genes.tsv, and with the points and lines below it."""
    facts, panel = page.inner_text("#gene-facts"), page.locator(".panel", has_text="The data against the fit")
    if rate := re.search(r"decay rate is (\S+)", facts):
        assert says(rate[1], gene["decay_rate"])
    assert ("explains" in facts) == bool(panel.count())
    if panel.count():
        share = re.search(r"explains (\S+)", facts)[1].replace("none", "0%")
        assert says(share, max(gene["fit"], 0))
        points = panel.locator("circle").evaluate_all("all => all.map(one => one.cy.baseVal.value)")
        fit = panel.locator("polyline").evaluate_all(
            "all => all.flatMap(one => [...one.points].map(({y}) => y))"
        )
        drawn = 1 - np.mean(np.square(np.subtract(points, fit))) / np.var(points)
        assert max(drawn, 0) == pytest.approx(numbers(share)[0] / 100, abs=0.03)


def test_known_and_new_edges_and_the_self_test(regulons, show, table):
    page, edges = show(regulons), table("edges")
    known, called = edges["in_prior"], edges["q_value"] <= 0.1
    assert numbers(page.inner_text("#novelty .note")) == [known.sum(), (known & ~called).sum()]
    bars = page.locator("#novelty .bars i").evaluate_all(
        "all => all.map(one => [one.closest('tr').cells[0].textContent, one.className, +one.title])"
    )
    kinds = {"new": called & ~known, "supported": called & known, "silent": known & ~called}
    assert {kind for _, kind, _ in bars} == set(kinds)
    assert all(size == (kinds[kind] & (edges["regulator"] == name)).sum() for name, kind, size in bars)
    page.check("#only-new")
    assert page.locator("#graph .link").count() == page.locator("#graph .halo").count() == kinds["new"].sum()

    test = regulons.result.diagnostics["self_test"]
    figures = [test[name] for name in ("aupr", "size_alone", "shuffled")]
    assert all(map(says, page.locator("#self-test td.number").all_inner_texts(), figures, strict=True))
    lengths = page.locator("#self-test i").evaluate_all("all => all.map(one => parseFloat(one.style.width))")
    assert lengths == pytest.approx(100 * np.array(figures), abs=0.1)


def test_activities(regulons, show, table):
    page, best = show(regulons), table("regulators")["regulator"]
    design = regulons.result.data.design.set_index(regulons.result.data.sample_names)
    activities = table("activities").join(design[["series", "time"]], on="sample")
    assert page.locator("#regulators text[data-gene]").all_text_contents() == best.tolist()
    notes = page.locator("#regulators text", has_text="±").all_text_contents()
    assert ["n.s." in note for note in notes] == (table("regulators")["q_value"] > 0.1).tolist()
    for row, column in ((0, 0), (3, 20), (7, 47)):
        text = pointed(page, "regulators", row, column)
        name, series, time = re.match(r"(.*), (.*) at (.*):", text).groups()
        own = activities[(activities["regulator"] == name) & (activities["series"] == series)]
        assert name == best[row]
        assert says(text, own.loc[own["time"] == float(time), "activity"].item())

    page.locator("#regulators text[data-gene]").first.click()
    own = activities[activities["regulator"] == best[0]].sort_values("activity", ascending=False)
    texts, ends = page.locator(".ranks text").all_text_contents(), own.iloc[np.r_[:5, -5:0]]
    assert texts[::2] == ends["sample"].tolist()
    assert all(map(says, texts[1::2], ends["activity"], strict=True))
    points = (
        page.locator(".panel")
        .first.locator("circle")
        .evaluate_all("all => all.map(one => one.cy.baseVal.value)")
    )
    assert np.corrcoef(points, own.sort_values(["series", "time"])["activity"])[0, 1] < -0.999


def test_modules_with_their_drivers(course, show, table, saved):
    page, modules = show(course), table("modules")
    profiles = table("module_profiles").set_index(["module", "series", "time"])["log2_change"]
    times = len(profiles["M01", "control"])
    for row, column in ((0, 1), (1, times + 2), (1, 2 * times - 1)):
        text = pointed(page, "modules", row, column)
        module, size, series, time = re.match(r"(M\d+) · (\d+) genes, (.*) at ([\d.]+)", text).groups()
        assert series == ("control" if column < times else "heat")
        assert int(size) == table("responses").query("module == @module")["gene"].nunique()
        assert says(text, change := profiles[module, series, float(time)])
        colour = page.locator("#modules .strip").nth(row).locator("rect").nth(column).get_attribute("fill")
        red, _, blue = map(int, re.findall(r"\d+", colour))
        assert abs(change) < 0.2 or (red > blue) == (change > 0)

    texts = page.locator("#modules svg > text").all_text_contents()
    drivers = [(label[:3], note) for label, note in pairwise(texts) if "·" in label and note]
    assert drivers
    for module, note in drivers:
        best = modules[modules["module"] == module].nlargest(1, "group_probability").iloc[0]
        assert best["regulator"] in note and says(note, best["group_probability"])
    assert drivers[0][1] in saved(page, "#modules [data-save=svg]").read_text("utf-8")


def test_the_findings_of_a_time_course(course, show, table):
    page, responses = show(course), table("responses").query("q_value <= 0.1")
    assert f"{responses['gene'].nunique()} of {len(course.result.data.genes)} genes" in page.inner_text(
        ".lead"
    )
    for series, up, down, *_ in page.locator("#responses tbody tr").evaluate_all(CELLS):
        change = responses.loc[responses["series"] == series, "log2_change"]
        assert [int(up), int(down)] == [(change > 0).sum(), (change < 0).sum()]
    regulators = table("regulators").set_index("regulator")
    drivers = page.locator("#drivers tbody tr").evaluate_all(CELLS)
    assert drivers and all(says(score, regulators.loc[name, "score"]) for name, score, *_ in drivers)
    assert f"Knock out {genewire.suggest(course)['knockout'][0]}," in page.inner_text("#next-step")


def test_sample_quality(course, show, table):
    page, samples = show(course), table("samples")
    good, [bad] = samples[samples["left_out"].isna()], samples.dropna(subset="left_out").itertuples()
    assert numbers(page.inner_text("#samples figcaption")) == [len(samples), 1]
    assert page.locator("#samples tbody tr").evaluate_all(CELLS) == [[bad.sample, bad.quality, bad.left_out]]
    assert page.locator("#samples .strip").first.locator(".fault").count() == 1
    for bars, name in zip(
        page.locator("#samples .strip").evaluate_all(BARS), ("weight", "size_factor"), strict=False
    ):
        heights = np.sort(bars)
        assert heights / heights.max() == pytest.approx(np.sort(good[name] / good[name].max()), abs=0.02)
    text = pointed(page, "samples", 1, 0)
    assert says(text, good.set_index("sample").loc[re.match(r"Depth, (.*):", text)[1], "size_factor"])


def test_the_genes_left_out_are_listed_by_their_reason():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 6)), columns=list("ABCDEF")).assign(C=1.5)
    network = genewire.infer(table.assign(time=range(12)), genes=list("ABCD"), method="response")
    said = wording.limits(network.result)
    assert {"Left out (constant): C.", "Left out (not in the list of genes): E, F."} <= set(said)
