"""Templates and static files: every page of every server extends one `base.html`."""

from collections.abc import Mapping
from datetime import UTC, datetime
from http import HTTPStatus
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import FastAPI, Request
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse
from starlette.staticfiles import StaticFiles

from sayso.web.text import marked


def prefix_of(request: Request) -> str:
    """The path under which the app is mounted, without a final slash."""
    return quote(request.scope.get("root_path", "")).rstrip("/")


def link(request: Request, path: str, **query: Any) -> str:
    """The address of one of the app's own pages. Empty parameters are left out."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return prefix_of(request) + path + (f"?{urlencode(given)}" if given else "")


def when(milliseconds: int) -> Markup:
    """A `<time>` in UTC, which the page's script turns into the reader's own time."""
    try:
        moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    except (OverflowError, OSError, ValueError):
        return Markup("an unknown time")
    element = Markup('<time datetime="{:%Y-%m-%dT%H:%M:%SZ}">{:%Y-%m-%d %H:%M} UTC</time>')
    return element.format(moment, moment)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _folders(name: str, *packages: str) -> list[str]:
    return [str(folder) for p in packages if (folder := files(p) / name).is_dir()]


def environment(*packages: str) -> Environment:
    """Jinja over the `templates` folders of these packages, and then the shared one."""
    made = Environment(
        loader=FileSystemLoader(_folders("templates", *packages, "sayso.web")),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(when=when, counted=counted, marked=marked, number="{:,}".format)
    return made


class Look:
    """One server's pages, from `package`'s `templates` and `static` folders and the shared ones.

    `site` stands beside the logo, and `navigation` maps labels to paths. Templates extend
    `base.html`, fill its blocks `title`, `head` and `main`, may set `section` to the current
    label, and write addresses as `link("/path", name=value)`, which works under any prefix.
    """

    def __init__(
        self, package: str, *, site: str, navigation: Mapping[str, str] | None = None
    ) -> None:
        self._package = package
        self.templates = environment(package)
        self.templates.globals.update(site=site, navigation=navigation or {})

    def add_static(self, app: FastAPI) -> None:
        """Serve the stylesheets and scripts at `/static`."""
        static = StaticFiles()
        static.all_directories = [*_folders("static", self._package, "sayso.web")]
        app.mount("/static", static)

    def page(
        self, request: Request, template: str, /, *, status: int = 200, **context: Any
    ) -> HTMLResponse:
        html = self.templates.get_template(template).render(
            link=lambda path, /, **query: link(request, path, **query),
            csrf=getattr(request.state, "csrf", None),
            me=getattr(request.state, "reviewer", None),
            **context,
        )
        return HTMLResponse(html.encode(errors="replace"), status)

    def problem(self, request: Request, status: int, detail: str) -> HTMLResponse:
        """A page that says what went wrong."""
        heading = HTTPStatus(status).phrase.capitalize()
        return self.page(request, "problem.html", status=status, heading=heading, detail=detail)
