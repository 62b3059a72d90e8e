"""The record of `--method response`, which gives what every time course gets, and seeks no edges."""

from genewire.method import Cost, Method, Needs, Size

SUMMARY = (
    "Responses over time, and differences between series, were tested by F tests with variances moderated "
    "across genes (Smyth 2004) and Storey's q-values. Responding genes were clustered by a mixture of von "
    "Mises-Fisher distributions, whose number was chosen by the integrated completed likelihood."
)
SOURCES = (
    "Smyth (2004). Linear models and empirical Bayes methods for assessing differential expression in "
    "microarray experiments.",
)


def _cost(size: Size) -> Cost:
    return Cost(1e-6 * size.targets * size.samples, 150 * size.targets * size.samples)


RESPONSE = Method(
    "response",
    "genewire.response.analysis:without_edges",
    "directed",
    _cost,
    "No edges were sought.",
    needs=Needs(times="required", measured_regulators=False, pairs=False, cells="used"),
)
