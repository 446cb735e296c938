"""The page around the interface, and its scripts. report.html and the app both use them."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from plotly.offline import get_plotlyjs

from polymerid.reports.page import render_page

_HERE = Path(__file__).parent
_SCRIPT, _STYLE = "web/{}.js", "web/{}.css"

# The bare name by which each script is imported, and its file.
MODULES = {file.stem: file for file in sorted(_HERE.glob(_SCRIPT.format("*")))}


def plotly_script() -> str:
    return get_plotlyjs()


def render_shell(
    urls: Mapping[str, str],
    entry: str,
    plotly_url: str = "",
    styles: Iterable[Path] = (),
    template: str = "survey.html.j2",
    **context: Any,
) -> str:
    """The page, with a policy that lets it connect to nothing but its own server, if it has one.

    Args:
        urls: The address of each of `MODULES`, and of the caller's own modules.
        entry: The module that calls the shell's `start`.
        plotly_url: Where `plotly_script` is served. Without it, the page has no server.
        styles: More style sheets, which the page holds after its own.
        template: One that extends the shell's, and is given `context`.
    """
    import_map = htmlsafe_json_dumps({"imports": dict(urls)})
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    scripts, server = ("'self'", "'self'") if plotly_url else ("data: blob:", "'none'")
    policy = (
        f"default-src 'none'; script-src {scripts} 'sha256-{digest}'; connect-src {server}; "
        "style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
    sheets = [*sorted(_HERE.glob(_STYLE.format("*"))), *styles]
    return render_page(
        template,
        policy=policy,
        import_map=import_map,
        entry=urls[entry],
        style="\n".join(sheet.read_text("utf-8") for sheet in sheets),
        plotly_url=plotly_url,
        plotly="" if plotly_url else plotly_script(),
        **context,
    )
