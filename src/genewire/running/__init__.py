"""Work units to results: threads and progress, written once for all methods."""

from genewire.running.runner import Arrays, Runner

__all__ = ["Arrays", "Runner"]
