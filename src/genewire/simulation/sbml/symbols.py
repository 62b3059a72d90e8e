"""What each name in an SBML model means, as a node of a `Graph`."""

import math
from collections.abc import Mapping
from typing import Any

from genewire.simulation.sbml.document import Document
from genewire.simulation.sbml.graph import TIME, Graph
from genewire.simulation.sbml.kernels import DIVIDE, MULTIPLY
from genewire.simulation.sbml.mathml import Unsupported, translate


class Symbols:
    """Names during a run, or with `initial` at its start. `fixed` overrides parameters and functions."""

    def __init__(
        self, document: Document, graph: Graph, fixed: Mapping[str, int], initial: bool = False
    ) -> None:
        self.model, self.graph, self.initial = document.model, graph, initial
        self.variables = {one.getId(): variable for variable, one in enumerate(document.species, 1)}
        self.start = self if initial else Symbols(document, graph, fixed, initial=True)
        self.used: set[str] = set() if initial else self.start.used
        self._known: dict[object, int] = {name: self._timed(node) for name, node in fixed.items()}

    def __getitem__(self, name: str) -> int:
        self.used.add(name)
        if name not in self._known:
            self._known[name] = self._meaning(name)
        return self._known[name]

    def formula(self, math_node: Any, local: Mapping[str, int] | None = None) -> int:
        names = local or {}
        return self._timed(
            translate(math_node, self.graph, lambda n: names[n] if n in names else self[n], self.call)
        )

    def call(self, name: str, arguments: tuple[int, ...]) -> int:
        self.used.add(name)
        if name in self._known:
            return self._known[name]
        if (name, arguments) not in self._known:
            function = self.model.getFunctionDefinition(name)
            if function is None or function.getNumArguments() != len(arguments):
                raise Unsupported(f"there is no function '{name}' of {len(arguments)} arguments")
            bound = {function.getArgument(i).getName(): node for i, node in enumerate(arguments)}
            self._known[name, arguments] = self.formula(function.getBody(), bound)
        return self._known[name, arguments]

    def rate(self, reaction: Any) -> int:
        law = reaction.getKineticLaw()
        parameters = map(law.getParameter, range(law.getNumParameters()))
        return self.formula(
            law.getMath(), {one.getId(): self._given(one, one.isSetValue()) for one in parameters}
        )

    def volume(self, species: Any) -> int:
        """What divides a species' amount to give its value in formulas."""
        if species.getHasOnlySubstanceUnits():
            return self.graph.one
        return self[species.getCompartment()]

    def _meaning(self, name: str) -> int:
        model, graph = self.model, self.graph
        assignment = model.getAssignmentRule(name) or (self.initial and model.getInitialAssignment(name))
        if assignment:
            return self.formula(assignment.getMath())
        if (reaction := model.getReaction(name)) is not None:
            return self.rate(reaction)
        if not self.initial:
            if name in self.variables:
                return graph.apply(DIVIDE, self.variables[name], self.volume(model.getSpecies(name)))
            return self.start[name]
        if (species := model.getSpecies(name)) is not None:
            if species.isSetInitialConcentration():
                concentration = graph.number(species.getInitialConcentration())
                amount = graph.apply(MULTIPLY, concentration, self[species.getCompartment()])
            else:
                amount = self._given(species, species.isSetInitialAmount(), species.getInitialAmount())
            return graph.apply(DIVIDE, amount, self.volume(species))
        if (compartment := model.getCompartment(name)) is not None:
            return graph.number(compartment.getSize() if compartment.isSetSize() else 1)
        if (parameter := model.getParameter(name)) is not None:
            return self._given(parameter, parameter.isSetValue())
        raise Unsupported(f"'{name}' is no species, parameter, compartment or reaction")

    def _given(self, part: Any, is_set: bool, value: float | None = None) -> int:
        value = part.getValue() if value is None else value
        if not is_set or math.isnan(value):
            raise Unsupported(f"'{part.getId()}' has no value")
        return self.graph.number(value)

    def _timed(self, node: int) -> int:
        return self.graph.substitute(node, TIME, self.graph.zero) if self.initial else node
