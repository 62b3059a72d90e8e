"""Files to `Dataset`.

A file becomes a `Grid` of cells (files, excel, grid, numbers), which one of the layouts reads into a `Table`.
The sheet and the design describe its samples, assembly puts it on a usable scale (scale, counts, batch), and
selection applies the lists of genes and the prior.
"""

from genewire.io.edges import read_edges
from genewire.io.reading import read

__all__ = ["read", "read_edges"]
