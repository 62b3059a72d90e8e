"""Simulation of SBML models: file -> `Document` -> `System` -> `JumpProcess` or `ode.solve`."""

from importlib.util import find_spec

from genewire.errors import InputError

if find_spec("libsbml") is None:
    raise InputError("Reading SBML needs python-libsbml. Install it with: pip install python-libsbml")
