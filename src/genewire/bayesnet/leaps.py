"""Parents that help only together: an AND gate, or two regulators whose effects nearly cancel."""

import numpy as np

from genewire.bayesnet import constants, graphs
from genewire.bayesnet import families as fam
from genewire.bayesnet.kernels import TIE, Families


def leapt(families: Families, graph: np.ndarray) -> np.ndarray:
    """`graph` with such sets added. From each promising first parent, the best next one joins in turn."""
    masks = fam.masks_of(families, graph)
    now = fam.scores(families, masks)
    gain = _extended(families, np.arange(len(graph)), masks) - now[:, None]
    likelihood = np.where(np.isfinite(gain), gain - families.log_odds.clip(-1e9), -np.inf)
    first = np.argsort(-likelihood, axis=1, kind="stable")[:, : constants.LEAP_STARTS]
    genes, rank = graphs.places(np.take_along_axis(likelihood, first, 1) > -constants.LEAP_DEFICIT)
    slots = first[genes, rank]
    trial, total, step = masks[genes] | 1 << slots, gain[genes, slots], gain[genes, slots]
    found = [(genes, trial, total)]
    for _ in range(constants.LEAP_LENGTH - 1):
        gain = _extended(families, genes, trial) - now[genes, None]
        slots, best = gain.argmax(axis=1), gain.max(axis=1)
        going = best - total > np.minimum(step, 0)  # each further parent has to help more than the last
        genes, trial, step, total = (part[going] for part in (genes, trial | 1 << slots, best - total, best))
        found.append((genes, trial, total))
    genes, trial, total = map(np.concatenate, zip(*found, strict=True))
    done: set[int] = set()
    for best in np.argsort(-total, kind="stable")[: (total > TIE).sum()]:
        if (gene := int(genes[best])) not in done:
            done.add(gene)
            before, masks[gene] = masks[gene], trial[best]
            if gene in families.candidates and len(graphs.on_cycles(fam.graph_of(families, masks))):
                masks[gene] = before
    return fam.graph_of(families, masks)


def _extended(families: Families, genes: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """(genes, k) the score with each further candidate; -inf where there is none."""
    return fam.toggled(families, genes, masks, fam.pack(families.candidates >= 0)[genes] & ~masks)[:, :-1]
