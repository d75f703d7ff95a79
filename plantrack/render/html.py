"""Self-contained pages, from the templates in `reports/`."""

from pathlib import Path

import jinja2
from markupsafe import Markup

from plantrack.core.base import text
from plantrack.core.version import VERSION
from plantrack.render import figures


def templates() -> Path:
    """The folder of the HTML templates: inside the package in a wheel, and beside it in a
    checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / "reports" if (package / "reports").is_dir() else package.parent / "reports"


def page(template: str, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates()),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        number=figures.count,
        dollars=figures.dollars,
        duration=figures.duration,
        percent=figures.percent,
        decimal=figures.decimal,
        moment=figures.moment,
        period=figures.period,
        one_line=text.one_line,
        plural=text.plural,
    )
    return environment.get_template(template).render(version=VERSION, **context)


def _printable(value: object) -> object:
    """Remove control characters from a plain string in a template, since HTML escaping leaves them
    in."""
    is_plain = isinstance(value, str) and not isinstance(value, Markup)
    return text.printable(str(value)) if is_plain else value
