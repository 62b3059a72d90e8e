"""The fitted kinetic model as SBML Level 3 (docs/methods/prediction.md, "The exported model")."""

from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

from genewire.errors import InputError
from genewire.export.ids import free_id
from genewire.files import StrPath, whole
from genewire.kinetic.levels import Levels
from genewire.kinetic.model import HIGHEST_LEVEL, LOWEST_LEVEL, consensus, resting_levels, stimulus_weights
from genewire.result import Result

Formula = str | float | tuple  # an id, a number, or an operator with its arguments
_SBML = "http://www.sbml.org/sbml/level3/version2/core"
_LISTS = ("Compartments", "Species", "Parameters", "Reactions")
_PLAIN = "dimensionless"


def write(result: Result, path: StrPath) -> None:
    """A species for each gene, in the data's linear units, and one for the hidden protein of each edge."""
    if result.method != "kinetic":
        raise InputError(
            f"SBML holds the equations of the method kinetic, but this run used {result.method}. "
            "Choose another --format, or infer from time courses with --method kinetic."
        )
    data, model, scale = result.data, consensus(result), Levels.of(result.data)
    rest, document = resting_levels(data), _Document()
    unit = np.where(
        scale.log2, np.exp2(scale.log2 * scale.highest), scale.highest - scale.to_values(0 * rest)
    )
    ids = [document.species(name, name, amount) for name, amount in zip(data.genes, rest * unit, strict=True)]
    switches = [document.parameter(f"stimulus_{name}", 0, name) for name in result.draws["stimuli"].tolist()]
    pushes = stimulus_weights(result)

    for gene in data.targets:
        own, proteins = ids[gene], []
        goal: list[Formula] = [document.parameter(f"basal_{own}", model.basal[gene, 0])]
        for slot in np.flatnonzero(model.regulator[gene, 0] >= 0):
            cell = gene, 0, slot
            source = model.regulator[cell]
            edge, label = f"{ids[source]}_{own}", f"{data.genes[source]} acting on {data.genes[gene]}"
            protein = document.species(f"protein_{edge}", label, rest[source] * unit[source])
            lag = document.parameter(f"lag_{edge}", model.lag[cell])
            document.turnover(protein, ("divide", 1.0, lag), ids[source], [ids[source]])
            threshold = document.parameter(f"threshold_{edge}", model.threshold[cell] * unit[source])
            steepness = document.parameter(f"steepness_{edge}", model.steepness[cell])
            odds = ("power", ("divide", ("max", protein, 0.0), threshold), steepness)
            weight = document.parameter(f"weight_{edge}", model.weight[cell])
            goal.append(("times", weight, ("divide", odds, ("plus", 1.0, odds))))
            proteins.append(protein)
        for stimulus in np.flatnonzero(pushes[gene]):
            weight = document.parameter(f"weight_{switches[stimulus]}_{own}", pushes[gene, stimulus])
            goal.append(("times", weight, switches[stimulus]))
        # The model's equation for level ** root, rewritten for the amount itself.
        size = document.parameter(f"scale_{own}", unit[gene])
        factor = ("power", ("max", ("divide", own, size), LOWEST_LEVEL), 1 - model.root)
        decay = document.parameter(f"decay_{own}", model.decay[gene, 0] / model.root)
        bounded = ("min", ("max", ("plus", 0.0, *goal), 0.0), HIGHEST_LEVEL**model.root)
        document.turnover(own, decay, ("times", size, factor, bounded), proteins)

    indent(document.root)
    with whole(path) as draft:
        ElementTree(document.root).write(draft, encoding="UTF-8", xml_declaration=True)


class _Document:
    def __init__(self) -> None:
        self.root = Element("sbml", {"xmlns": _SBML, "xmlns:sbml": _SBML}, level="3", version="2")
        units = dict.fromkeys(("substanceUnits", "timeUnits", "extentUnits"), _PLAIN)
        model = SubElement(self.root, "model", units, id="genewire")
        self.lists = {name: SubElement(model, f"listOf{name}") for name in _LISTS}
        self.taken = {"genewire", "time"}  # simulators read `time` as the clock
        self.cell = self._add("Compartments", "compartment", "cell", size="1", constant="true").attrib["id"]
        self.lists["Compartments"][0].attrib |= {"spatialDimensions": "3", "units": _PLAIN}

    def species(self, wish: str, name: str, amount: float) -> str:
        kind = {"hasOnlySubstanceUnits": "true", "boundaryCondition": "false", "constant": "false"}
        place = {"compartment": self.cell, "initialAmount": repr(float(amount))}
        return self._add("Species", "species", wish, name=name, **place, **kind).attrib["id"]

    def parameter(self, wish: str, value: float, name: str = "") -> str:
        fields = {"value": repr(float(value)), "units": _PLAIN, "constant": "true"}
        return self._add("Parameters", "parameter", wish, name=name or wish, **fields).attrib["id"]

    def turnover(self, species: str, rate: Formula, supply: Formula, modifiers: list[str]) -> None:
        """Two reactions: synthesis at `rate * supply`, and decay at `rate * species`."""
        for verb, role, factor in (("make", "Products", supply), ("lose", "Reactants", species)):
            reaction = self._add("Reactions", "reaction", f"{verb}_{species}", reversible="false")
            part = {"species": species, "stoichiometry": "1", "constant": "true"}
            SubElement(SubElement(reaction, f"listOf{role}"), "speciesReference", part)
            if verb == "make" and modifiers:
                SubElement(reaction, "listOfModifiers").extend(
                    Element("modifierSpeciesReference", species=one) for one in modifiers
                )
            math = SubElement(SubElement(reaction, "kineticLaw"), "math")
            math.set("xmlns", "http://www.w3.org/1998/Math/MathML")
            math.append(_mathml(("times", rate, factor)))

    def _add(self, where: str, tag: str, wish: str, /, **fields: str) -> Element:
        return SubElement(self.lists[where], tag, {"id": free_id(wish, self.taken), **fields})


def _mathml(formula: Formula) -> Element:
    if isinstance(formula, tuple):
        node = Element("apply")
        node.extend([Element(formula[0]), *map(_mathml, formula[1:])])
        return node
    node = Element("ci") if isinstance(formula, str) else Element("cn", {"sbml:units": _PLAIN})
    node.text = formula if isinstance(formula, str) else np.format_float_positional(formula, trim="-")
    return node
