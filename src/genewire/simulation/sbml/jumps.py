"""Exact trajectories of a system's Markov jump process."""

import numpy as np

from genewire.errors import InputError
from genewire.simulation.sbml import kernels
from genewire.simulation.sbml.system import System

_FAULTS = {
    kernels.UNDEFINED: "the rate of '{name}' is infinite or undefined at time {time:.4g}. Check its law",
    kernels.NEGATIVE: "the rate of '{name}' is negative at time {time:.4g}, so it is no propensity. "
    "Write its two directions as two reactions, or use --ode",
    kernels.EXHAUSTED: "'{name}' fires at time {time:.4g} with no reactant left. "
    "Make its rate vanish with its reactants, or use --ode",
    kernels.TOO_BUSY: f"one trajectory needs over {kernels.MOST_REACTIONS:,.0f} reactions. "
    "Lower --size, or use --ode",
}


class JumpProcess:
    """`size` is the number of molecules that make one unit of concentration."""

    def __init__(self, system: System, size: float) -> None:
        self.system, self.size = system, size / system.volume
        graph, channels, variables = system.graph, system.channels, len(system.species) + 1
        molecules = system.values[1:variables] * self.size
        if (molecules < 0).any():
            raise InputError(f"{system.path}: '{system.species[molecules.argmin()]}' is negative. Use --ode.")
        if (most := molecules.max(initial=0)) and not 0.5 <= most < 1e15:
            raise InputError(
                f"{system.path}: at size {size:g} no species starts with over {most:.3g} molecules. "
                f"Choose another --size, such as {100 * size / most:.1g}, or use --ode."
            )
        slots = max((len(channel.change) for channel in channels), default=0)
        self.changes = np.zeros((len(channels), slots, 2), np.int64)
        for row, channel in zip(self.changes, channels, strict=True):
            if any(step % 1 for step in channel.change.values()):
                raise InputError(f"{system.path}: '{channel.name}' moves fractions of a molecule. Use --ode.")
            row[: len(channel.change)] = np.reshape(list(channel.change.items()), (-1, 2))
        lists: list = [[] for _ in range(variables)]
        for node in system.needed:
            for variable in graph.reads[node]:
                lists[variable].append(node)
        lists += [graph.needs(channel.rate) for channel in channels] + [system.needed]
        self.lists, self.starts = np.concatenate(lists).astype(np.int64), np.cumsum([0, *map(len, lists)])

    def run(self, times: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        """The amounts (times, species), and the number of reactions that fired."""
        system = self.system
        amounts = np.empty((len(times), len(system.species)))
        model = system.code, system.values.copy(), system.rates, self.lists, self.starts, self.changes
        outcome, culprit, time, fired = kernels.jump(*model, self.size, times, amounts, rng)
        if outcome != kernels.DONE:
            fault = _FAULTS[outcome].format(name=system.channels[culprit].name, time=time)
            raise InputError(f"{system.path} cannot be simulated by jumps: {fault}.")
        return amounts, fired
