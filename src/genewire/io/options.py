"""What the user said about a table, and what the reader found out."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from genewire.errors import InputError

CHOICES = {
    "scale": ("auto", "linear", "log2", "counts"),
    "genes_in": ("auto", "rows", "columns"),
    "decimal": ("auto", "point", "comma"),
}


@dataclass(frozen=True)
class Options:
    """The keywords of `read`, which describes them."""

    samples: Any = None
    regulators: Any = None
    inputs: Any = ()
    genes: Any = None
    top: int | None = None
    prior: Any = None
    scale: str = "auto"
    genes_in: str = "auto"
    sample_column: str | None = None
    series_column: str | None = None
    time_column: str | None = None
    replicate_column: str | None = None
    stimulus_column: str | None = None
    batch_column: str | None = None
    gene_column: str | None = None
    decimal: str = "auto"
    worksheet: str | None = None
    layer: str | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{flag(name)} must be one of {', '.join(choices)}, not '{value}'.")
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 2):
            raise InputError(f"--top must be a whole number of genes, 2 or more, not {self.top}.")


@dataclass
class Findings:
    """Becomes `Dataset.detected` and `Dataset.notices`."""

    detected: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def say(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")
