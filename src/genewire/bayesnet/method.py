"""The records of `--method bayesnet` and `--method ic`."""

from dataclasses import dataclass

from genewire.bayesnet.constants import CONDITIONED, MOST_CANDIDATES, PILOT_GENES, PILOTS, ROUNDS
from genewire.method import Cost, Method, Needs, Size
from genewire.options import SHARE, Options, Range, option

_NEEDS = Needs(times="ignored", numbers=False, most_pairs=650_000_000)
BEST, BOOTSTRAP = "Best graph and hidden factors", "Bootstrap"
LEARNING = tuple(f"Pilot {number} of {ROUNDS}" for number in range(1, ROUNDS + 1))


@dataclass(frozen=True)
class ModelOptions(Options):
    model: str = option(
        "auto", "The local model; auto goes by the columns.", ("auto", "gaussian", "multinomial", "hybrid")
    )
    threshold: float = option(0.5, "The log2 ratio at which multinomial cuts a gene into levels.", Range(0))


@dataclass(frozen=True)
class BayesnetOptions(ModelOptions):
    title = "bayesnet"

    bootstrap: int = option(200, "Replicates; 0 gives the best graph alone.", Range(0, 50_000))
    resampling: str = option("nonparametric", "The kind of bootstrap.", ("nonparametric", "parametric"))
    search: str = option("order", "How the best graph is sought.", ("order", "greedy", "exact"))
    relevance: str = option(
        "shielding", "How candidates are chosen.", ("shielding", "discrepancy", "information")
    )
    candidates: int | None = option(
        None, "Possible parents of a gene in one round.", Range(1, MOST_CANDIDATES), unset="16"
    )
    max_parents: int = option(20, "Most regulators of one gene.", Range(1, MOST_CANDIDATES))
    restarts: int | None = option(
        None, "Tries to better the best graph, per round.", Range(0, 1_000_000), unset="150 to 400"
    )
    sparsity: float | None = option(None, "Prior penalty on edges; 0 is flat.", Range(0, 10), unset="learnt")
    dominance_threshold: float = option(0.5, "Order confidence that counts for dominance.", SHARE)


@dataclass(frozen=True)
class IcOptions(ModelOptions):
    title = "ic"

    alpha: float = option(0.01, "Level of the independence tests.", Range(0, 1, open=True))
    max_parents: int = option(4, "Most genes that a test is conditioned on.", Range(1, CONDITIONED))


def pilots(genes: int) -> int:
    """Replicates in each round of learning."""
    return min(max(PILOT_GENES // genes, PILOTS[0]), PILOTS[1])


def replicate_seconds(size: Size) -> float:
    """Where genes have one or two parents each."""
    fixed = 2e-3 + 2e-5 * size.regulators + 7e-6 * size.targets + 1.6e-8 * size.pairs
    return fixed + size.samples * (3e-6 + 2.5e-8 * size.targets + 6e-11 * size.pairs)


def _cost(size: Size) -> Cost:
    replicate = replicate_seconds(size)
    stages = dict.fromkeys(LEARNING, pilots(max(size.targets, 1)) * replicate)
    stages |= {BEST: 30 * replicate, BOOTSTRAP: BayesnetOptions.bootstrap * replicate}
    return Cost(sum(stages.values()), 35 * size.pairs, stages)


BAYESNET = Method(
    "bayesnet",
    "genewire.bayesnet.inference:infer",
    "linked",
    _cost,
    "Bayesian networks were learnt by a score-based search, following Friedman et al. (2000). A direction "
    "that "
    "equivalent graphs leave open shares the link's probability with its reverse.",
    ("Friedman, Linial, Nachman and Pe'er (2000). Using Bayesian networks to analyze expression data.",),
    BayesnetOptions,
    _NEEDS,
    fitted="genewire.bayesnet.fitted:FittedGraphs",
    suits=lambda data: True,
    diagnostics={
        "model": "Local model",
        "best_score": "Log score of the best graph",
        "effective_samples": "Independent samples that the data is worth",
        "hidden_factors": "Hidden factors",
    },
)
IC = Method(
    "ic",
    "genewire.bayesnet.causation:infer",
    "graph",
    lambda size: Cost(2e-6 * size.pairs * size.samples**0.5, 30 * size.pairs),
    "Links and directions were derived from tests of conditional independence, by inductive causation "
    "(Pearl and Verma 1991).",
    ("Pearl and Verma (1991). A theory of inferred causation.",),
    IcOptions,
    _NEEDS,
    diagnostics={"model": "Local model"},
)
