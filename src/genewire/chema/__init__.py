"""CheMA and iCheMA as published, and the evidence of single hypotheses. See docs/methods/chema.md."""

from genewire.chema.hypothesis import Evidence, Gene
from genewire.chema.model import Prior
from genewire.chema.network import infer_chema, infer_ichema

__all__ = ["Evidence", "Gene", "Prior", "infer_chema", "infer_ichema"]
