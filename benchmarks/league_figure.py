"""The league's figure: accuracy, calibration, time and memory, each as families x methods."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PANELS = {
    "aupr": ("Accuracy: AUPR, shaded from chance to the best", "{:.2f}"),
    "brier_skill": ("Calibration: Brier skill, shaded from zero to the best", "{:.2f}"),
    "cpu": ("CPU seconds", "{:.2f}"),
    "memory_mb": ("Peak memory, MB", "{:.0f}"),
}


def draw(table: pd.DataFrame) -> Figure:
    families, methods = table["family"].unique(), table["method"].unique()
    grids = {
        name: table.pivot(index="family", columns="method", values=name).loc[families, methods]
        for name in (*PANELS, "chance", "trees")
    }
    size = (max(11, 3 + 0.9 * len(methods)), 3 + 0.52 * len(families))
    figure = Figure(figsize=size, layout="constrained")
    for axes, name in zip(figure.subplots(2, 2, sharey=True).flat, PANELS, strict=True):
        values = grids[name].to_numpy(float)
        if name in ("cpu", "memory_mb"):
            merit = np.sqrt(np.fmin.reduce(values, axis=1, keepdims=True) / values)
        else:
            gain = values - (grids["chance"].to_numpy(float) if name == "aupr" else 0)
            merit = gain / np.fmax(np.fmax.reduce(gain, axis=1, keepdims=True), 1e-9)
        _panel(axes, name, grids[name], merit, grids["trees"].notna().to_numpy())
    figure.supxlabel(
        "Darker is better within a row. Blank: no run, or no probabilities. *Fewer trees.", size=9
    )
    return figure


def _panel(axes: Axes, name: str, grid: pd.DataFrame, merit: np.ndarray, starred: np.ndarray) -> None:
    title, form = PANELS[name]
    axes.imshow(merit, cmap="Blues", vmin=-0.1, vmax=1.15, aspect="auto")
    for (row, column), value in np.ndenumerate(grid.to_numpy(float)):
        if not np.isnan(value):
            text = form.format(value) + "*" * int(starred[row, column])
            colour = "white" if merit[row, column] > 0.65 else "black"
            axes.text(column, row, text, ha="center", va="center", size=7.5, color=colour)
    axes.set_title(title, loc="left", size=10)
    axes.set_xticks(range(grid.shape[1]), grid.columns, rotation=45, ha="right", size=9)
    axes.set_yticks(range(grid.shape[0]), grid.index, size=9)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
