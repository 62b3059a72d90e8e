"""Simulation of SBML models: file -> `Document` -> `System` -> `JumpProcess` or `ode.solve`."""
