"""Simulated data with a known answer: random gene circuits here, SBML models in `sbml`."""

from genewire.simulation.circuit import Circuit, random_circuit

__all__ = ["Circuit", "random_circuit"]
