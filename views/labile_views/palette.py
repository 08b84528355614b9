"""The colours of both themes, for canvases and, as CSS variables, for the page.

The three states are grey, orange and blue, which stay apart in the common forms of colour
blindness. Each also has its own dash.
"""

from dataclasses import asdict, dataclass

from labile_core.rules.states import State

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
DASHES = {State.STABLE: "solid", State.LABILE: "13 5", State.RECONSOLIDATING: "4 4"}


@dataclass(frozen=True, kw_only=True)
class Palette:
    page: str
    card: str
    well: str
    line: str
    ink: str
    muted: str
    stable: str
    labile: str
    reconsolidating: str
    accent: str
    on_accent: str
    selected: str
    preview: str
    night: str
    night_alpha: float
    error: str
    series: tuple[str, ...]  # For groups, which are also told apart by place or by dash.

    def of(self, state: State) -> str:
        """Return a state's colour."""
        return str(getattr(self, str(state)))

    def css(self) -> str:
        """Declare each colour as a CSS variable."""
        colours = {name: hue for name, hue in asdict(self).items() if isinstance(hue, str)}
        colours |= {f"series_{place}": hue for place, hue in enumerate(self.series)}
        return " ".join(f"--{name.replace('_', '-')}: {hue};" for name, hue in colours.items())


LIGHT = Palette(
    page="#f3f1ec", card="#ffffff", well="#f6f5f1", line="#dedbd3", ink="#1e232b", muted="#616975",
    stable="#6b7685", labile="#e8710a", reconsolidating="#0a6fc2",
    accent="#b84e00", on_accent="#ffffff", selected="#e9e7e0", preview="#ffe066",
    night="#2b3566", night_alpha=0.09, error="#b3261e",
    series=("#0072b2", "#e8710a", "#009e73", "#b85c9a", "#6b7685", "#9c7a00"),
)  # fmt: skip
DARK = Palette(
    page="#101318", card="#191d25", well="#222732", line="#323947", ink="#e9ecf1", muted="#9ba4b4",
    stable="#929db0", labile="#ff9a3d", reconsolidating="#56b4f5",
    accent="#ffab5e", on_accent="#1b1205", selected="#2f3644", preview="#7a6a12",
    night="#000000", night_alpha=0.4, error="#ff9d94",
    series=("#56b4f5", "#ff9a3d", "#3fcf9f", "#e699c9", "#929db0", "#e3cf45"),
)  # fmt: skip


def page_css() -> str:
    """Return the rules that put the palette of the chosen theme on the page."""
    return (
        f":root {{ color-scheme: light; --font: {FONT}; {LIGHT.css()} }}\n"
        f":root[data-theme=dark] {{ color-scheme: dark; {DARK.css()} }}"
    )
