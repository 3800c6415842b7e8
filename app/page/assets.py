"""Where the page's files are."""

from importlib.metadata import distribution
from pathlib import Path

STATIC = Path(__file__).with_name("static")


def bokeh_scripts() -> Path:
    """BokehJS, in its makers' package. Importing that package would take a second."""
    return Path(str(distribution("bokeh").locate_file("bokeh/server/static/js")))
