"""Ids for formats that allow only ASCII letters, digits and underscores."""

import re


def free_id(wish: str, taken: set[str]) -> str:
    """A valid id close to `wish`, which is added to `taken`."""
    valid = re.sub(r"^(?=\d|$)|\W", "_", wish, flags=re.ASCII)
    while valid in taken:
        valid += "_"
    taken.add(valid)
    return valid
