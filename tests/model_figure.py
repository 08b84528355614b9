"""Draw the figure on the model's page anew: `python tests/model_figure.py`."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

import labile

PICTURE = Path(__file__).parents[1] / "assets/pictures/model.svg"
HOURS = [minutes / 60 for minutes in range(0, 24 * 60 + 1, 10)]


def responses(drug):
    rat = labile.Brain()
    rat.associate("tone", "shock", 0.9, age="1d")
    rat.remind("tone")
    rat.give(drug)
    found = []
    for _ in HOURS:
        found.append(rat.test("tone"))
        rat.wait("10min")
    return found


def draw():
    figure = Figure(figsize=(7.2, 3.2), layout="constrained")
    axes = figure.subplots()
    periods = (0, 6, "#fbe3c4", "labile"), (14, 22, "#e4e7ee", "asleep")
    for start, end, colour, name in periods:
        axes.axvspan(start, end, color=colour, linewidth=0)
        axes.text((start + end) / 2, 0.04, name, ha="center", color="#444")
    for drug, colour, style in ("saline", "#1f62a8", "--"), ("anisomycin", "#b3401a", "-"):
        values = responses(drug)
        axes.plot(HOURS, values, style, color=colour, linewidth=2)
        axes.text(24.3, values[-1], drug, color=colour, va="center")
    axes.set(xlim=(0, 24), ylim=(0, 1), xticks=range(0, 25, 6))
    axes.set(xlabel="hours after the reminder and the injection", ylabel="response to the tone")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    mpl.rcParams["svg.hashsalt"] = "labile"  # So that the same figure gives the same file.
    draw().savefig(PICTURE, metadata={"Date": None})
