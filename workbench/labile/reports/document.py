"""An experiment's report as one HTML file, which needs no network."""

from html import escape

from bokeh.embed import components
from bokeh.resources import Resources

from labile.bundled import ASSETS, VERSION
from labile.lab.experiment import Results, protocol_of
from labile.lab.verdicts import judge
from labile.reports import parts, text
from labile_views import results as plots
from labile_views import tables
from labile_views.palette import LIGHT, page_css


def html(results: Results) -> str:
    protocol = protocol_of(results)
    script, figures = components(plots.figures(parts.drawn(results), LIGHT))
    variables = "".join(f", {name} = {value}" for name, value in protocol.variables.items())
    template = (ASSETS / "pages" / "report.html").read_text("utf-8")
    return template.format(
        title=escape(protocol.title),
        about=escape(f"{text.describe(protocol)}{variables}. Labile {VERSION}."),
        styles=page_css() + (ASSETS / "web" / "lab.css").read_text("utf-8"),
        bokeh=_bokeh(),
        figures="".join(figures) + script,
        comparisons=parts.comparisons(judge(results)),
        means=tables.means(parts.summaries(results)),
        timelines=parts.timelines(protocol),
        protocol=escape(protocol.text),
    )


def _bokeh() -> str:
    """Return Bokeh's own scripts. `render_js` would add links to those of any loaded widget."""
    scripts = Resources("inline", components=["bokeh"]).js_raw
    return "\n".join(f"<script>\n{script}\n</script>" for script in scripts)
