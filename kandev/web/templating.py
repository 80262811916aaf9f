"""What templates may call."""

import re
from functools import cache
from pathlib import Path

from flask import Flask, url_for
from markupsafe import Markup

from kandev import overview, rendering
from kandev.conversations import queue, shapes
from kandev.core.schemas import readable_size
from kandev.core.templates import CompiledTemplates
from kandev.delivery.prompt import around_contexts, with_paths
from kandev.feedback.markers import by_page
from kandev.handoff.connecting import connection_lines
from kandev.tasks import Step


def install(app: Flask) -> None:
    environment = app.jinja_env
    compiled = app.config["KANDEV"].home / "cache"
    compiled.mkdir(exist_ok=True)
    environment.bytecode_cache = CompiledTemplates(compiled)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.policies["json.dumps_kwargs"] = {}
    environment.filters |= {
        "markdown": rendering.markdown,
        "highlight": rendering.highlight,
        "size": readable_size,
        "tilde": _with_tilde,
    }
    environment.globals |= {
        "icon": icon,
        "grouped": overview.grouped,
        "abridged": overview.abridged,
        "shapes": shapes,
        "drawn_diff": rendering.diff,
        "can_resend": queue.can_resend,
        "around_contexts": around_contexts,
        "with_paths": with_paths,
        "by_page": by_page,
        "connection_lines": connection_lines,
        "Step": Step,
    }


def _with_tilde(path: str) -> str:
    return re.sub(rf"\A{re.escape(str(Path.home()))}(?=/|\Z)", "~", path)


@cache
def icon(name: str) -> Markup:
    """Name it literally, as `icon("x")`: that is how bin/vendor.mjs finds the icons to ship."""
    sprite = url_for("static", filename="vendor/lucide/icons.svg", _external=False)
    return Markup('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>').format(sprite, name)
