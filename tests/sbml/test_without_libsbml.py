"""python-libsbml is an extra: only `simulate` may need it."""

import subprocess
import sys

SCRIPT = """
import sys
sys.modules["libsbml"] = None
import genewire
for name in sorted(genewire.__all__):
    try:
        getattr(genewire, name)
    except genewire.InputError as error:
        print(name, error)
"""


def test_only_simulate_asks_for_the_extra():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    (line,) = done.stdout.splitlines()
    assert line.startswith("simulate ") and "pip install python-libsbml" in line
