"""Self-contained HTML pages from the templates beside this module."""

from typing import Any

import jinja2


def render_page(template: str, **context: Any) -> str:
    """Fill a template. Every value is escaped; `tojson` is the way into a script."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("polymerid.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(**context)
