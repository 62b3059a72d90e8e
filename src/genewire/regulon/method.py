"""The record of `--method regulon`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genewire.method import Cost, Method, Needs, Size
from genewire.regulon.constants import AMPLE_GENES, FEWEST_GENES, FEWEST_SAMPLES, FEWEST_TARGETS

if TYPE_CHECKING:
    from genewire.dataset import Dataset


def can_learn_from_prior(data: Dataset) -> bool:
    """A catalogue of targets, and not the wiring of a small circuit."""
    listed = data.prior[data.prior["log_odds"].between(0, float("inf"), inclusive="neither")]
    sizes = listed.groupby("regulator")["target"].transform("size")
    genes = listed.loc[sizes >= FEWEST_TARGETS, "target"].nunique()
    regulators = listed["regulator"].nunique()
    enough = min(AMPLE_GENES, max(FEWEST_GENES, FEWEST_TARGETS * regulators))
    return genes >= enough and regulators > 1 and len(data.design) >= FEWEST_SAMPLES and not data.levels


def _cost(size: Size) -> Cost:
    seconds = 1.3e-6 * size.pairs + 1.5e-8 * size.targets**2 + 1e-7 * size.targets * size.samples
    return Cost(seconds, 100 * size.pairs + 200 * size.regulators * size.samples)


REGULON = Method(
    "regulon",
    "genewire.regulon.inference:infer",
    "directed",
    _cost,
    "Each regulator's activity was estimated from its known targets (Liao et al. 2003). Genes were scored "
    "against each regulon by Gaussian process regression and by a sum of single effects (Wang et al. 2020), "
    "each gene being hidden from the prior that scored it. Scores became probabilities by how well they "
    "recovered the hidden edges. Known and new edges have separate false discovery rates.",
    (
        "Liao, Boscolo, Yang, Tran, Sabatti and Roychowdhury (2003). Network component analysis: "
        "reconstruction of regulatory signals in biological systems.",
        "Wang, Sarkar, Carbonetto and Stephens (2020). A simple new approach to variable selection in "
        "regression, with application to genetic fine mapping.",
    ),
    needs=Needs(prior=True, cells="used", measured_regulators=False, most_pairs=200_000_000),
    fitted="genewire.regulon.fitted:FittedRegulons",
    suits=can_learn_from_prior,
    because="the prior is large enough to learn from",
    diagnostics={
        "effective_samples": "Independent samples, in effect",
        "acting_share": "Share of the prior that acts in this data",
    },
)
