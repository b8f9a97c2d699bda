"""The README's bar chart, from the ratios that the scenarios last recorded."""

import json
from pathlib import Path

from matplotlib.figure import Figure

LABELS = {
    "clicks": "train ftrl on clicks",
    "pistol": "train pistol",
    "coin": "train coin",
    "default": "train the default update",
    "predict": "predict",
    "cached": "train from a cache",
    "passes": "five passes",
    "news": "train on news text",
    "fields": "one interaction",
    "crosses": "all pairs crossed",
    "classes": "77 classes",
    "csv": "train from CSV",
    "avazu": "train on Avazu's clicks",
    "gzip": "train from gzip",
}


def draw(inputs: Path, target: Path) -> None:
    ratios = json.loads((inputs / "ratios.json").read_text())
    shown = {label: ratios[name] for name, label in LABELS.items() if name in ratios}
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(
        axes.barh(list(shown), list(shown.values()), color="#2a6f97"), fmt="%.1f", padding=3
    )
    axes.axvline(1, color="#d1495b")
    axes.invert_yaxis()
    axes.set_xlabel("times the speed of VW 9.11.9 (red line), on the same two cores")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(target, dpi=110)
