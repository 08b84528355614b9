"""A message for the whole page, in the strip under its header."""

from typing import Any

import param
from panel.custom import JSComponent

from labile_views import direction


class Alert(JSComponent):
    text: Any = param.String()
    count: Any = param.Integer(doc="How many there have been, so that a repeat is shown again.")

    _esm = """
    export function render({ model }) {
      model.on("count", () => setTimeout(() => tell(model.text)))
      if (model.text) tell(model.text)
    }
    """

    def show(self, text: str) -> None:  # type: ignore[override]
        self.param.update(text=direction.line(text), count=self.count + 1)
