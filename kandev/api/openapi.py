"""The API's OpenAPI description, made from its routes. `bin/openapi` writes it to docs/openapi.json."""

import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import msgspec
from flask import Blueprint, Flask, current_app
from flask.typing import ResponseReturnValue

from kandev import __version__
from kandev.api.answers import Error
from kandev.api.operations import Operation, from_path, operation, operation_of
from kandev.core.schemas import readable_size

blueprint = Blueprint("openapi", __name__)

PREFIX = "/api/v1"
_JSON = "application/json"
_REFERENCE = "#/components/schemas/{name}"

Json = dict[str, Any]


@blueprint.get("/openapi.json")
@operation("Get this description", {200: dict[str, Any]})
def show() -> ResponseReturnValue:
    return description(current_app)


def description(app: Flask) -> Json:
    routes = sorted(_routes(app), key=lambda route: route[:2])
    schemas = _Schemas([described for *_place, described in routes])
    paths: dict[str, Json] = {}
    for path, method, name, described in routes:
        paths.setdefault(path, {})[method] = _operation(path, name, described, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Kandev", "version": __version__},
        "servers": [{"url": PREFIX}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Error": {"description": "A refusal", **schemas.content(Error)}},
            "schemas": schemas.components,
        },
    }


def _routes(app: Flask) -> Iterator[tuple[str, str, str, Operation]]:
    """Path, method, name and operation. A rule for several collections is a path for each."""
    for rule in app.url_map.iter_rules():
        if rule.rule.startswith(PREFIX):
            described = operation_of(app.view_functions[rule.endpoint])
            assert described, f"{rule} lacks @operation"
            [method] = set(rule.methods or ()) - {"HEAD", "OPTIONS"}
            path, name = rule.rule.removeprefix(PREFIX), rule.endpoint.removeprefix("api.")
            choice = re.search(r"<any\((.*?)\):\w+>", path)
            for word in choice[1].split(", ") if choice else [""]:
                chosen = path.replace(choice[0], word) if choice else path
                yield (
                    re.sub(r"<(\w+)>", r"{\1}", chosen),
                    method.lower(),
                    f"{name}.{word}".rstrip("."),
                    described,
                )


class _Schemas:
    def __init__(self, operations: list[Operation]):
        named = [
            kind
            for each in operations
            for shape in (Error, each.body, each.query, each.form, *each.answers.values())
            for kind in (shape if isinstance(shape, tuple) else [shape])
            if kind and not isinstance(kind, str)
        ]
        references, self.components = msgspec.json.schema_components(named, ref_template=_REFERENCE)
        self._references = dict(zip(named, references, strict=True))
        for schema in self.components.values():
            # Docstrings are written for those who read the code.
            schema.pop("description", None)
        _make_patterns_portable(self.components)

    def content(self, shape: Any) -> Json:
        if shape is None:
            return {}
        if isinstance(shape, str):
            return {"content": {shape: {}}}
        if isinstance(shape, tuple):
            return {"content": {_JSON: {"schema": {"anyOf": [self._references[kind] for kind in shape]}}}}
        return {"content": {_JSON: {"schema": self._references[shape]}}}

    def spelt_out(self, kind: Any, without: list[str]) -> Json:
        schema: Json = self.components[self._references[kind]["$ref"].rpartition("/")[2]]
        return schema | {
            "properties": {
                name: value for name, value in schema["properties"].items() if name not in without
            },
            "required": [name for name in schema["required"] if name not in without],
        }


def _make_patterns_portable(value: object) -> None:
    """JSON Schema's expressions are JavaScript's, which spells the ends of a text differently."""
    if isinstance(value, dict) and isinstance(pattern := value.get("pattern"), str):
        value["pattern"] = pattern.replace(r"\A", "^").replace(r"\Z", "$")
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _make_patterns_portable(inner)


def _operation(path: str, name: str, described: Operation, schemas: _Schemas) -> Json:
    in_path = re.findall(r"{(\w+)}", path)
    parameters = [
        {"name": key, "in": "path", "required": True, "schema": {"type": "string"}} for key in in_path
    ]
    if described.query:
        query = schemas.spelt_out(described.query, [])
        parameters += [
            {"name": key, "in": "query", "required": key in query["required"], "schema": schema}
            for key, schema in query["properties"].items()
        ]
    responses = {
        str(status): {"description": HTTPStatus(status).phrase, **schemas.content(shape)}
        for status, shape in described.answers.items()
    }
    return {
        "operationId": name,
        "tags": [name.partition(".")[0]],
        "summary": described.summary,
        "parameters": parameters,
        **_request_body(described, in_path, schemas),
        "responses": responses | {"default": {"$ref": "#/components/responses/Error"}},
    }


def _request_body(described: Operation, in_path: list[str], schemas: _Schemas) -> Json:
    if upload := described.upload:
        blank: Json = {"type": "object", "properties": {}, "required": []}
        media_type, schema = (
            "multipart/form-data",
            schemas.spelt_out(described.form, []) if described.form else blank,
        )
        schema["properties"][upload.field] = {
            "description": f"A file of up to {readable_size(upload.max_bytes)}",
            "type": "string",
            "contentMediaType": "application/octet-stream",
        }
        schema["required"] += [upload.field] if upload.required else []
    elif described.body:
        given = from_path(described.body, dict.fromkeys(in_path, ""))
        media_type, schema = _JSON, schemas.spelt_out(described.body, list(given))
    else:
        return {}
    return {
        "requestBody": {"required": bool(schema["required"]), "content": {media_type: {"schema": schema}}}
    }
