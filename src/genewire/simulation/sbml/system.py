"""An SBML model under one experiment, reduced to arrays: one-way reactions and their rates."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import libsbml
import numpy as np

from genewire.errors import InputError, some
from genewire.simulation.sbml import kernels
from genewire.simulation.sbml.document import Document
from genewire.simulation.sbml.graph import Graph
from genewire.simulation.sbml.light import Light
from genewire.simulation.sbml.mathml import Unsupported
from genewire.simulation.sbml.symbols import Symbols


@dataclass(frozen=True)
class Experiment:
    observed: Mapping[str, str]  # each column's formula
    parameters: Mapping[str, float]
    knockouts: tuple[str, ...] = ()  # species held at zero, and reactions stopped
    light: Light | None = None  # None: the model's own
    light_symbol: str | None = None


class Channel(NamedTuple):
    """A reaction, or one direction of it."""

    name: str
    rate: int
    change: dict[int, float]  # by variable


class System:
    def __init__(self, document: Document, experiment: Experiment) -> None:
        self.path, self.graph = document.path, Graph(len(document.species))
        try:
            self._read(document, experiment)
        except Unsupported as reason:
            raise InputError(f"{self.path} cannot be simulated: {reason}.") from None
        except RecursionError:
            raise InputError(
                f"{self.path} has formulas that refer to themselves or nest too deeply."
            ) from None
        self.code, self.values = np.array(self.graph.code, np.int64), np.array(self.graph.values)
        self.rates = np.array([channel.rate for channel in self.channels], np.int64)
        self.needed = self.graph.needs(*self.rates)

    def observe(self, times: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """(times, columns), from amounts (times, species)."""
        values, needed = np.tile(self.values, (len(times), 1)), self.graph.needs(*self.observed)
        values[:, 0], values[:, 1 : amounts.shape[1] + 1] = times, amounts
        for row in values:
            kernels.evaluate(self.code, needed, row)
        return values[:, self.observed]

    def _read(self, document: Document, experiment: Experiment) -> None:
        graph, model = self.graph, document.model
        if unknown := [name for name in experiment.parameters if model.getParameter(name) is None]:
            raise InputError(f"{self.path} has no global parameter {some(unknown)}.")
        fixed = {name: graph.number(value) for name, value in experiment.parameters.items()}
        aliases, lamp = {}, None
        if experiment.light:
            lamp = document.light_symbol(experiment.light_symbol)
            light = fixed[lamp] = experiment.light.formula(graph)
            aliases = {} if model.getElementBySId("light") else {"light": light}
        symbols = Symbols(document, graph, fixed)
        self.species = list(symbols.variables)
        volumes = [symbols[one.getCompartment()] for one in document.species]
        if any(graph.reads[volume] for volume in volumes):
            raise Unsupported("the size of a compartment changes")
        self.volume = 1.0 if document.counts_molecules else max((graph.values[v] for v in volumes), default=1)
        for variable, one in enumerate(document.species, 1):
            amount = graph.values[symbols.start[one.getId()]] * graph.values[symbols.volume(one)]
            graph.values[variable] = 0.0 if one.getId() in experiment.knockouts else amount
            if not math.isfinite(amount):
                raise Unsupported(f"the initial amount of '{one.getId()}' is no number")

        reactions = {reaction.getId(): reaction for reaction in model.getListOfReactions()}
        if unknown := [name for name in experiment.knockouts if name not in (*reactions, *self.species)]:
            raise InputError(f"{self.path} has no species or reaction {some(unknown)} to knock out.")
        if ruled := [name for name in experiment.knockouts if model.getAssignmentRule(name)]:
            raise InputError(f"A rule sets {some(ruled)}. Knock out the species that the rule reads.")
        absent = [symbols.variables[name] for name in experiment.knockouts if name in symbols.variables]
        self.channels = [
            channel
            for name, reaction in reactions.items()
            for channel in _channels(reaction, symbols)
            if name not in experiment.knockouts and not any(channel.change.get(v) for v in absent)
        ]
        if lamp and lamp not in symbols.used:
            raise InputError(
                f"{self.path}: no rate depends on '{lamp}'. Name light's symbol with --light-symbol."
            )
        self.observed = [
            symbols.formula(_parsed(text, model), aliases) for text in experiment.observed.values()
        ]


def _parsed(text: str, model: Any) -> Any:
    if (formula := libsbml.parseL3FormulaWithModel(text, model)) is None:
        raise InputError(f"'{text}' is no formula to observe. Write, for example, LHY=cL_m or total=cL+cLm.")
    return formula


def _channels(reaction: Any, symbols: Symbols) -> Iterator[Channel]:
    """The reaction as it stands; or, where its law is a net rate, its two directions."""
    graph, name = symbols.graph, reaction.getId()
    change: dict[int, float] = defaultdict(float)
    sides: dict[int, set[int]] = {-1: set(), 1: set()}
    for side, parts in ((-1, reaction.getListOfReactants()), (1, reaction.getListOfProducts())):
        for part in parts:
            species = symbols.model.getSpecies(part.getSpecies())
            if species is None or math.isnan(part.getStoichiometry()):
                raise Unsupported(f"'{name}' lacks the species '{part.getSpecies()}' or its stoichiometry")
            if variable := symbols.variables.get(species.getId()):
                sides[side].add(variable)
                if not (species.getBoundaryCondition() or species.getConstant()):
                    change[variable] += side * part.getStoichiometry()
    change = {variable: step for variable, step in change.items() if step}

    rate = symbols.rate(reaction)
    forward, backward = graph.parts(rate)
    without_reactants = backward
    for variable in sides[-1]:
        without_reactants = graph.substitute(without_reactants, variable, graph.zero)
    runs_back = sides[-1] and without_reactants != graph.zero
    if runs_back or (reaction.getReversible() and graph.reads[backward] & sides[1]):
        yield Channel(name, forward, change)
        yield Channel(f"{name} (backwards)", backward, {variable: -step for variable, step in change.items()})
    else:
        yield Channel(name, rate, change)
