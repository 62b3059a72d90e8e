"""Inferelator's sample sheet, where each sample names the one before it and the time since."""

import pandas as pd

from genewire.errors import InputError
from genewire.io.numbers import is_blank, loose_number

CHAIN = ["condName", "prevCol", "del.t"]


def is_chained(sheet: pd.DataFrame) -> bool:
    return set(CHAIN) <= set(sheet)


def unchain(sheet: pd.DataFrame) -> pd.DataFrame:
    """Columns sample, series and time. Each chain is a series, named after its last sample."""
    places: dict[str, str] = {}
    steps: dict[str, tuple[str, float]] = {}  # the sample before, and the time since
    for place, (name, previous, gap) in zip(sheet.index, sheet[CHAIN].to_numpy(), strict=True):
        places[name] = place
        if not is_blank(previous):
            minutes = loose_number(gap)
            if not (minutes and minutes > 0):
                raise InputError(
                    f"{place}, column del.t: '{gap}' is not the time since {previous}. Correct it."
                )
            if steps.setdefault(name, (previous, minutes)) != (previous, minutes):
                raise InputError(
                    f"{place}: {name} is listed again, after another sample. Keep one of its rows."
                )
    followed = {previous for previous, _ in steps.values()}
    rows = [(name, "", "") for name in places if name not in steps and name not in followed]
    for last in (name for name in steps if name not in followed):
        chain = [last]
        while chain[-1] in steps and len(chain) <= len(steps):
            chain.append(steps[chain[-1]][0])
        if chain[-1] not in places:
            raise InputError(f"{places[chain[-2]]}, column prevCol: no row is named {chain[-1]}. Correct it.")
        time = 0.0
        for name in reversed(chain if chain[-1] not in steps else []):
            time += steps[name][1] if name in steps else 0
            rows.append((name, last, repr(time)))
    if circular := sorted(set(places) - {name for name, _, _ in rows}):
        raise InputError(
            f"{places[circular[0]]}, column prevCol: its chain runs in a circle. Give it a start."
        )
    return pd.DataFrame(rows, [places[row[0]] for row in rows], ["sample", "series", "time"], dtype=object)
