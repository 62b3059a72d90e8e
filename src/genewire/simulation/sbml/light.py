"""Light schedules, as formulas of time."""

import math
from dataclasses import dataclass

from genewire.errors import InputError
from genewire.simulation.sbml.graph import TIME, Graph
from genewire.simulation.sbml.kernels import ADD, DIVIDE, FLOOR, LESS, MULTIPLY, SUBTRACT, TANH


@dataclass(frozen=True)
class Light:
    schedule: str  # 'LL', 'DD', or the lengths of light and dark such as '16:8', from dawn at `start`
    entrainment: str  # the schedule before `start`
    start: float
    twilight: float  # time scale of dawn and dusk; 0: switched

    @property
    def name(self) -> str:
        return f"LD{self.schedule.replace(':', '-')}" if ":" in self.schedule else self.schedule

    def formula(self, graph: Graph) -> int:
        time = graph.apply(SUBTRACT, TIME, graph.number(self.start))
        earlier, later = (
            self._cycle(graph, schedule, time) for schedule in (self.entrainment, self.schedule)
        )
        return later if earlier == later else graph.choose(graph.before(self.start), earlier, later)

    def _cycle(self, graph: Graph, schedule: str, time: int) -> int:
        light, dark = _lengths(schedule)
        if not (light and dark):
            return graph.number(light > 0)
        period = graph.number(light + dark)
        days = graph.apply(FLOOR, graph.apply(DIVIDE, time, period))
        phase = graph.apply(SUBTRACT, time, graph.apply(MULTIPLY, period, days))
        if not self.twilight:
            return graph.apply(LESS, phase, graph.number(light))

        def edge(moment: float) -> int:
            since = graph.apply(SUBTRACT, phase, graph.number(moment))
            return graph.apply(TANH, graph.apply(DIVIDE, since, graph.number(self.twilight)))

        edges = graph.apply(ADD, graph.apply(SUBTRACT, edge(0), edge(light)), edge(light + dark))
        return graph.apply(MULTIPLY, graph.number(0.5), graph.apply(ADD, graph.one, edges))


def _lengths(schedule: str) -> tuple[float, float]:
    try:
        light, dark = map(float, {"LL": "1:0", "DD": "0:1"}.get(schedule, schedule).split(":"))
    except ValueError:
        light = dark = math.nan
    if not (min(light, dark) >= 0 and 0 < light + dark < math.inf):
        raise InputError(
            f"'{schedule}' is no light schedule. Write LL, DD, or light and dark times as in 16:8."
        )
    return light, dark
