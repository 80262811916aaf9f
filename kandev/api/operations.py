"""What a route takes and answers, stated once: it both reads the request and makes the OpenAPI file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any

from flask import request
from flask.typing import ResponseReturnValue

from kandev.core import requests
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, require_size

View = Callable[..., ResponseReturnValue]
# A schema, a tuple of alternatives, the media type of raw bytes, or None for no content.
Answers = Mapping[int, object]
NO_CONTENT: Answers = {204: None}


@dataclass(frozen=True)
class Upload:
    """The file of a multipart form."""

    field: str
    max_bytes: int
    required: bool = True


@dataclass(frozen=True)
class Operation:
    summary: str
    answers: Answers
    body: Any
    query: Any
    form: Any
    upload: Upload | None


def operation(summary: str, answers: Answers, upload: Upload | None = None) -> Callable[[View], View]:
    """The view's parameters `body`, `query` and `form` are read by their types; `file` is the upload."""

    def describe(view: View) -> View:
        body, query, form = map(view.__annotations__.get, ("body", "query", "form"))
        described = Operation(summary, answers, body, query, form, upload)

        @wraps(view)
        def read_and_answer(**path: str) -> ResponseReturnValue:
            return view(**path, **_inputs(described, path))

        vars(read_and_answer)["operation"] = described
        return read_and_answer

    return describe


def operation_of(view: object) -> Operation | None:
    return getattr(view, "operation", None)


def from_path(schema: Any, path: Mapping[str, str]) -> dict[str, str]:
    """A schema that the socket shares holds ids which HTTP has in its path."""
    named = {"id" if name == "item_id" else name: value for name, value in path.items()}
    return {name: value for name, value in named.items() if name in schema.__struct_fields__}


def _inputs(described: Operation, path: Mapping[str, str]) -> dict[str, object]:
    inputs: dict[str, object] = {}
    if described.upload:
        inputs["file"] = _file(described.upload)
    if described.form:
        inputs["form"] = requests.fields(described.form)
    if described.query:
        inputs["query"] = requests.query(described.query)
    if described.body:
        # Beside a query of its own, the body can only be JSON.
        read = requests.json if described.query else requests.body
        inputs["body"] = read(described.body, **from_path(described.body, path))
    return inputs


def _file(upload: Upload) -> object:
    # The form's other fields and its framing are far smaller than this margin.
    require_size((request.content_length or 0) - MIB, upload.max_bytes, _("The file"))
    request.max_content_length = upload.max_bytes + MIB
    # Unlike the file, they are held in memory.
    request.max_form_parts, request.max_form_memory_size = 8, MIB
    if upload.required and upload.field not in request.files:
        raise Invalid(_("Send a multipart form with the file in the field “%(name)s”.", name=upload.field))
    return request.files.get(upload.field)
