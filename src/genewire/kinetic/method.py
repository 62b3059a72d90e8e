"""The record of `--method kinetic`."""

from genewire.chema.method import GRZEGORCZYK, OATES
from genewire.method import Cost, Method, Needs, Size

PROBING, SCREENING, SAMPLING = "Looking for baselines", "Screening regulators", "Sampling networks"
FITTING = "Fitting rates"
LEARNING = tuple(f"Learning the priors, {number} of 3" for number in (1, 2, 3))


def _cost(size: Size) -> Cost:
    targets, regulators, samples = size[:3]
    effort = 8 if targets <= 40 else 2.5 if targets <= 400 else 1  # that each of a few targets gets
    learning = min(targets, 200) * effort**0.4 * (3e-4 + 6e-6 * samples + 1.5e-8 * regulators * samples)
    stages = dict.fromkeys(LEARNING, learning) | {
        SCREENING: 1e-8 * size.pairs * samples * (targets > 200) * (2.5 if targets <= 1000 else 1),
        SAMPLING: 7.5e-6 * effort * targets * samples,
        FITTING: 3e-6 * targets * samples,
    }
    memory = 20 * size.pairs + 15_000 * targets + 2000 * regulators * samples
    return Cost(0.4 + sum(stages.values()) + 1e-7 * size.pairs, memory, stages)


KINETIC = Method(
    "kinetic",
    "genewire.kinetic.engine:infer",
    "directed",
    _cost,
    "Each gene was given a kinetic equation, with decay and saturating responses to its regulators, that was "
    "integrated between samples. Edge probabilities were averaged over sets of regulators by Gibbs sampling. "
    "Rate equations for the likely edges were then fitted to whole trajectories. "
    "The model builds on Oates et al. (2014) and Grzegorczyk et al. (2015).",
    (OATES, GRZEGORCZYK),
    needs=Needs(times="required", most_pairs=400_000_000),
    fitted="genewire.kinetic.fitted:FittedKinetics",
    suits=lambda data: data.has_times,
    migrations={1: "genewire.kinetic.draws:from_format_1"},
    diagnostics={
        "chains_agree": "Independent chains agree",
        "largest_mc_error": "Largest Monte Carlo error of a probability",
        "likelihood_power": "Weight given to each sample (1 is full)",
        "residual_inflation": "Misfit shared between genes (1 is none)",
        "rows": "Intervals and steady states used",
        "interval": "Typical sampling interval",
    },
)
