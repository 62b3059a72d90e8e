"""An SBML file, read and checked for what the simulator cannot do."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import libsbml

from genewire.errors import InputError, some

_PLACEHOLDER = 291  # the Systems Biology Ontology's 'empty set': a source or sink that is only drawn
_LIGHT = re.compile(r"light(_?fun(ction)?)?", re.IGNORECASE)


class Document:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        self.path, self._owner = path, libsbml.readSBMLFromFile(str(path))
        self.model = self._owner.getModel()
        for error in map(self._owner.getError, range(self._owner.getNumErrors())):
            if error.isError() or error.isFatal():
                raise InputError(
                    f"{path}, line {error.getLine()}: this is not valid SBML. {error.getShortMessage()}."
                )
        if self.model is None or not self.model.getNumReactions():
            raise InputError(f"{path} has no reactions to simulate.")
        if features := list(self._unsupported()):
            raise InputError(f"{path} cannot be simulated: it has {some(features)}.")

    @property
    def species(self) -> list[Any]:
        return [one for one in self.model.getListOfSpecies() if one.getSBOTerm() != _PLACEHOLDER]

    @property
    def counts_molecules(self) -> bool:
        """Whether the unit of substance is one molecule. Some models say so, yet start with fractions."""
        name = self.model.getSubstanceUnits() or "substance"
        definition = self.model.getUnitDefinition(name)
        units = [] if definition is None else definition.getListOfUnits()
        starts = [
            one.getInitialAmount() if one.isSetInitialAmount() else one.getInitialConcentration()
            for one in self.species
        ]
        return (name == "item" or any(unit.isItem() for unit in units)) and not any(
            start % 1 > 0 for start in starts
        )

    def light_symbol(self, name: str | None) -> str:
        """The parameter or function that stands for light."""
        parts = [*self.model.getListOfParameters(), *self.model.getListOfFunctionDefinitions()]
        names = [part.getId() for part in parts]
        found = [] if name else list(filter(_LIGHT.fullmatch, names))
        found = found or [one for one in names if one == (name or "L")]
        if len(found) != 1:
            raise InputError(
                f"{self.path}: no single parameter or function is called {name or 'light, L or lightfun'}. "
                f"Name light's symbol with --light-symbol; the model has {some(found or names)}."
            )
        return found[0]

    def _unsupported(self) -> Iterator[str]:
        model, owner = self.model, self._owner
        for plugin in map(owner.getPlugin, range(owner.getNumPlugins())):
            name = plugin.getPackageName()
            if owner.getLevel() > 2 and name != "l3v2extendedmath" and owner.getPackageRequired(name):
                yield f"the package '{name}'"
        for number, event in enumerate(model.getListOfEvents(), 1):
            yield f"the event '{event.getId() or number}'"
        for rule in model.getListOfRules():
            if rule.isAlgebraic():
                yield "an algebraic rule"
            elif rule.isRate():
                yield f"a rate rule for '{rule.getVariable()}'"
        for part in (model, *model.getListOfSpecies()):
            if part.isSetConversionFactor():
                yield f"a conversion factor on '{part.getId()}'"
        for reaction in model.getListOfReactions():
            if reaction.getFast():
                yield f"the fast reaction '{reaction.getId()}'"
            if not reaction.isSetKineticLaw():
                yield f"no rate law for '{reaction.getId()}'"
            for part in (*reaction.getListOfReactants(), *reaction.getListOfProducts()):
                assigned = model.getRule(part.getId()) or model.getInitialAssignment(part.getId())
                if part.isSetStoichiometryMath() or (part.isSetId() and assigned):
                    yield f"a computed stoichiometry in '{reaction.getId()}'"
