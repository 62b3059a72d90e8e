"""Work units to results: threads, clusters, progress and resume, written once for all methods."""

from genewire.files import Arrays
from genewire.running.checkpoints import Checkpoints
from genewire.running.runner import Runner

__all__ = ["Arrays", "Checkpoints", "Runner"]
