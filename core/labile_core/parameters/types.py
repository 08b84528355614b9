"""How a parameter is declared: a number, a choice, or a switch, each in a group."""

from typing import Any, cast

import param

CHOSEN = "chosen for the model"
OFF, ON = "off", "on"  # In this order, so that kernels see 0 and 1.


class Quantity(param.Number):  # type: ignore[type-arg]
    """A number with a unit, a group on the page, and the source of its default."""

    __slots__ = ["group", "source", "unit"]

    def __init__(self, default: float, *, group: str, unit: str, source: str, **rest: Any):
        super().__init__(default, **rest)
        self.group = group
        self.unit = unit
        self.source = source


class Choice(param.Selector):  # type: ignore[type-arg]
    """One of a few named rules. Kernels see its position in the list."""

    __slots__ = ["group", "source", "unit"]

    def __init__(self, objects: list[str], *, group: str, **rest: Any):
        super().__init__(objects=objects, **rest)
        self.group = group
        self.unit = ""
        self.source = CHOSEN


class Group:
    """Declares the parameters under one heading. To rules, each of them is a `float`."""

    def __init__(self, name: str):
        self.name = name

    def __call__(
        self,
        label: str,
        default: float,
        doc: str,
        *,
        soft: tuple[float, float] = (0, 1),
        hard: tuple[float, float] | None = None,
        step: float = 0.01,
        unit: str = "",
        source: str = CHOSEN,
    ) -> float:
        """Declare a number. Its slider spans the `soft` range, and `hard` is all that it can be."""
        bounds = {"softbounds": soft, "bounds": hard or soft, "step": step}
        about = {"label": label, "doc": doc, "group": self.name, "unit": unit, "source": source}
        return cast(float, Quantity(default, **bounds, **about))  # type: ignore[arg-type]

    def choice(self, label: str, options: list[str], default: str, doc: str) -> float:
        return cast(float, Choice(options, default=default, group=self.name, label=label, doc=doc))

    def switch(self, label: str, doc: str) -> float:
        return self.choice(label, [OFF, ON], ON, doc)
