"""`/widget.js`: the files of the `widget` folder, end to end in one scope."""

import hashlib
import json
from functools import cache
from importlib.resources import files

from fastapi import Request, Response

_SOURCES = (
    *("words", "dom", "controls", "takeout", "store"),
    *("terms", "spans", "preview", "dialogs", "element"),
)


async def serve_widget(request: Request) -> Response:
    script, tag = _script()
    # Browsers ask each time, so that the widget and the API are always of one release.
    headers = {"ETag": tag, "Cache-Control": "no-cache"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(script, headers=headers, media_type="text/javascript")


@cache
def _script() -> tuple[bytes, str]:
    folder = files("sayso.server") / "widget"
    style = json.dumps((folder / "style.css").read_text("utf-8"))
    sources = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SOURCES)
    script = f'(() => {{\n"use strict";\nconst STYLE = {style};\n\n{sources}}})();\n'.encode()
    return script, f'"{hashlib.sha256(script).hexdigest()[:32]}"'
