"""`robustness`: which features of a Bayesian network outlast changes to the data and the model."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from genewire.api import methods
from genewire.api.infer import infer
from genewire.api.options import take_dataset
from genewire.bayesnet.perturbations import CONFIDENT, FEATURES, Run, agreement, comparisons, paired
from genewire.errors import InputError, some
from genewire.files import StrPath, make_folder, whole
from genewire.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RECORD = "robustness.json"
FILES = ("robustness.tsv", "features.tsv", "robustness.png")
LEAST_KEPT = 0.1  # features below this confidence in both runs count in the table, but are not listed


@dataclass(frozen=True, eq=False, repr=False)
class Robustness:
    table: pd.DataFrame  # a row per perturbation and kind of feature
    features: pd.DataFrame  # perturbation, feature, gene_a, gene_b, before, after
    identity: str  # the input's hash, the seed and the settings, as JSON

    def plot(self) -> "Figure":
        """Each feature's confidence after a perturbation against that before. Persistence is the diagonal."""
        from matplotlib.figure import Figure

        columns = len(self.table) // len(FEATURES)
        figure = Figure(figsize=(2.1 * columns + 0.6, 5.2), layout="constrained")
        panels = figure.subplots(len(FEATURES), columns, sharex=True, sharey=True, squeeze=False)
        for panel, row in zip(panels.T.ravel(), self.table.to_dict("records"), strict=True):
            own = self.features[
                (self.features[["perturbation", "feature"]] == list(row.values())[:2]).all(axis=1)
            ]
            panel.axline((0, 0), slope=1, color="0.7", linewidth=0.8)
            panel.plot(
                own["before"], own["after"], ".", markersize=4, alpha=min(0.8, 12 / (1 + len(own)) ** 0.5)
            )
            kept = f"{row['persisting']:.0%} of {row['confident_before']:,} persist"
            summary = kept if row["confident_before"] else f"none above {CONFIDENT}"
            panel.set_title(f"{row['perturbation']}\n{summary}", fontsize=9)
            panel.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        for panel, feature in zip(panels[:, 0], FEATURES, strict=True):
            panel.set_ylabel(f"{feature.capitalize()} confidence after")
        figure.supxlabel("Confidence before", fontsize=10)
        return figure

    def save(self, output: StrPath, *, force: bool = False) -> None:
        """Write robustness.tsv, features.tsv, robustness.png and robustness.json into a folder."""
        folder = _claimed(output, self.identity, force)
        with whole(folder / RECORD) as draft:
            draft.write_text(self.identity)
        for name, table in zip(FILES, (self.table, self.features), strict=False):
            with whole(folder / name) as draft:
                table.to_csv(draft, sep="\t", index=False, float_format="%.4g")
        with whole(folder / FILES[-1]) as draft:
            self.plot().savefig(draft, dpi=130)

    def __repr__(self) -> str:
        return self.table.to_string(index=False, float_format="{:.2f}".format, na_rep="")


def robustness(
    data: Any,
    output: StrPath | None = None,
    *,
    seed: int = 0,
    force: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
    **options: Any,
) -> Robustness:
    """Rerun `bayesnet` on permuted data, added genes, other thresholds, normalised data and the other model.

    Further keywords are those of `genewire.read`, and the options of `bayesnet`.
    """
    data = take_dataset(data, options)
    original = Run(data, seed, methods.settings("bayesnet", options))
    if original.options["bootstrap"] == 0:
        raise InputError("Robustness compares bootstrap confidences, so bootstrap must be at least 1.")
    identity = json.dumps({"input_hash": data.fingerprint(), "seed": seed, **original.options}, default=str)
    if output is not None:
        _claimed(output, identity, force)

    @cache
    def result(run: Run) -> Result:
        where: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "progress": progress}
        return infer(run.data, method="bayesnet", seed=run.seed, **where, **run.options).result

    result(original)  # a wrong option is refused before anything is derived from it
    rows, features = [], []
    for name, before, after in comparisons(original):
        for feature in FEATURES:
            pairs = paired(result(before), result(after), feature)
            label = {"perturbation": name, "feature": feature}
            rows.append(label | agreement(pairs))
            listed = pairs[pairs[["before", "after"]].max(axis=1) >= LEAST_KEPT]
            features.append(listed.assign(**label)[[*label, *listed]])
    found = Robustness(pd.DataFrame(rows), pd.concat(features, ignore_index=True), identity)
    if output is not None:
        found.save(output, force=force)
    return found


def _claimed(output: StrPath, identity: str, force: bool) -> Path:
    """Repeating an analysis succeeds; the files of another one are kept."""
    make_folder(folder := Path(output))
    same = (folder / RECORD).is_file() and (folder / RECORD).read_bytes() == identity.encode()
    if not force and not same and (taken := [name for name in (*FILES, RECORD) if (folder / name).exists()]):
        raise InputError(
            f"{folder} already holds {some(taken)}, from other input or settings. Choose another folder, or "
            "replace them with --force."
        )
    return folder
