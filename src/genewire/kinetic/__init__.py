"""The default method for time courses. docs/methods/kinetic.md derives it."""

from genewire.kinetic.engine import infer

__all__ = ["infer"]
