import pytest

libsbml = pytest.importorskip("libsbml")


@pytest.fixture
def write_model(tmp_path):
    def write(reactions, species=None, parameters=None, volume=1.0, edit=None):
        """`reactions` maps an id to (reactants, products, law); a reversible one's id starts with 'rev'."""
        document = libsbml.SBMLDocument(2, 4)
        model = document.createModel()
        cell = model.createCompartment()
        cell.setId("cell"), cell.setSize(volume)
        for name, concentration in (species or {"X": 0}).items():
            one = model.createSpecies()
            one.setId(name), one.setCompartment("cell"), one.setInitialConcentration(concentration)
        for name, value in (parameters or {}).items():
            one = model.createParameter()
            one.setId(name), one.setValue(value)
        for name, (reactants, products, law) in reactions.items():
            reaction = model.createReaction()
            reaction.setId(name), reaction.setReversible(name.startswith("rev"))
            for reactant in reactants:
                reaction.createReactant().setSpecies(reactant)
            for product in products:
                reaction.createProduct().setSpecies(product)
            assert reaction.createKineticLaw().setMath(libsbml.parseL3Formula(law)) == 0
        if edit:
            edit(model)
        libsbml.writeSBMLToFile(document, str(tmp_path / "model.xml"))
        return tmp_path / "model.xml"

    return write
