"""The deterministic limit of a system: its rate equations."""

import warnings
from itertools import pairwise

import numpy as np
from scipy.integrate import ODEintWarning, odeint

from genewire.errors import InputError
from genewire.simulation.sbml import kernels
from genewire.simulation.sbml.graph import TIME
from genewire.simulation.sbml.system import System

_MOST_HALVINGS = 1_000_000  # in the search for switches; each takes about 40


def solve(system: System, times: np.ndarray) -> np.ndarray:
    """The amounts (times, species), by LSODA, restarted wherever a function of time switches."""
    species, values = len(system.species), system.values.copy()
    stoichiometry = np.zeros((species, len(system.channels)))
    for column, channel in enumerate(system.channels):
        for variable, step in channel.change.items():
            stoichiometry[variable - 1, column] = step

    def rates(amounts: np.ndarray, time: float) -> np.ndarray:
        values[TIME], values[1 : species + 1] = time, amounts
        kernels.evaluate(system.code, system.needed, values)
        return values[system.rates]

    def slope(amounts: np.ndarray, time: float, first: float, last: float) -> np.ndarray:
        time = min(max(time, first), last)
        flux = rates(amounts, time)
        if not np.isfinite(flux).all():  # a trial step just below zero, under a fractional power
            flux = rates(np.maximum(amounts, 0), time)
            if not np.isfinite(flux).all():
                name = system.channels[np.isfinite(flux).argmin()].name
                raise InputError(f"{system.path}: the rate of '{name}' is undefined at time {time:.4g}.")
        return stoichiometry @ flux

    state, blur = values[1 : species + 1].copy(), 1e-11 * times[-1]
    amounts = np.tile(state, (len(times), 1))
    timed = any(TIME in system.graph.reads[rate] for rate in system.rates)
    tolerances = {
        "rtol": 1e-9,
        "atol": 1e-12 * min(system.volume, np.abs(state).max(initial=0) or np.inf),
        "hmax": times[-1] / 2000 * timed,
        "mxstep": 10**6,
    }
    for start, end in pairwise(np.unique([0, *_switches(system, times[-1], blur), times[-1]])):
        inside = (times > start) & (times <= end)
        with warnings.catch_warnings(action="error", category=ODEintWarning):
            try:
                elapsed = np.maximum([*times[inside], end], start + blur)
                path = odeint(slope, state, [start, *elapsed], (start + blur, end - blur), **tolerances)
            except ODEintWarning:
                raise InputError(
                    f"{system.path}: the rate equations cannot be solved from time {start:g} to {end:g}. "
                    "Check for a species that grows without bound."
                ) from None
        amounts[inside], state = path[1:-1], path[-1]
    return amounts


def _switches(system: System, end: float, blur: float) -> list[float]:
    """When a comparison or a rounding of time changes its value, to within `blur`: by halving intervals."""
    timed = np.array([node for node in system.needed if system.graph.reads[node] == {TIME}], np.int64)
    steps = timed[np.isin(system.code[timed, 0], (kernels.LESS, kernels.FLOOR))]
    box, waiting, found = np.repeat(system.values[:, None], 2, axis=1), [(0.0, end)], [0.0]
    for _ in range(_MOST_HALVINGS):
        if not waiting:
            return found
        box[TIME] = low, high = waiting.pop()
        kernels.enclose(system.code, timed, box)
        if (box[steps, 0] == box[steps, 1]).all():
            continue
        if high - low > blur / 4:
            waiting += [((low + high) / 2, high), (low, (low + high) / 2)]
        elif low - found[-1] > blur / 2 and end - high > blur / 2:
            found.append(high)
    raise InputError(f"{system.path}: the rates switch too often for --ode. Simulate a shorter time.")
