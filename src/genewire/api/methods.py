"""The one table of methods.

A method is a function `(data, runner, seed, *, option=default, ...) -> Result`, imported on first use.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from genewire.errors import InputError

METHODS = {
    "kinetic": "genewire.kinetic:infer",
    "bayesnet": "genewire.bayesnet:infer",
    "ic": "genewire.bayesnet:infer_ic",
    "chema": "genewire.chema:infer_chema",
    "ichema": "genewire.chema:infer_ichema",
    "forest": "genewire.baselines.forest:infer",
    "hbr": "genewire.baselines.hbr:infer",
    "lasso": "genewire.baselines.lasso:infer",
    "elasticnet": "genewire.baselines.elastic_net:infer",
    "tesla": "genewire.baselines.tesla:infer",
    "sbr": "genewire.baselines.sbr:infer",
    "ggm": "genewire.baselines.ggm:infer",
    "bsa": "genewire.baselines.bsa:infer",
    "ssm": "genewire.baselines.ssm:infer",
    "gp": "genewire.baselines.gp:infer",
    "dbn": "genewire.baselines.dbn:infer",
}


def check(method: str) -> None:
    if method != "auto" and method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose auto, {', '.join(METHODS)}.")


def choose(method: str, has_times: bool) -> str:
    """The method that `--method` stands for."""
    check(method)
    if method == "auto":
        return "kinetic" if has_times else "bayesnet"
    return method


def function(method: str) -> Callable[..., Any]:
    return resolve_name(METHODS[method])


def settings(method: str, options: dict[str, Any]) -> dict[str, Any]:
    """Every option of the method: its defaults, overridden by those given."""
    defaults = function(method).__kwdefaults__ or {}
    if unknown := [name for name in options if name not in defaults]:
        offered = f"Its options are {', '.join(defaults)}." if defaults else "It has none of its own."
        raise InputError(f"The method {method} has no option '{unknown[0]}'. {offered}")
    return {**defaults, **options}
