"""Writes the client's calls and types from the OpenAPI document. It needs Shoal installed, but no running service."""

import json
import keyword
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).with_name("shoal_client")
_WIDTH = 120
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_PLACEHOLDER = re.compile(r"{(\w+)}")
_UNCAST = {"None": ("self._call(", ")"), "Download": ("return self._download(", ")")}
_NOTICE = "# Written from the OpenAPI document by `python client/generate.py`. Do not edit.\n# fmt: off\n"
_SCHEMAS_START = '''# ruff: noqa: E501
"""The service's bodies and answers. Each is a plain dictionary, with times in ISO 8601."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

from shoal_client.files import File
'''
_OPERATIONS_START = '''"""A method for each of the service's operations."""

from typing import Literal, Unpack, cast

from shoal_client import schemas as s
from shoal_client.downloads import Download
from shoal_client.transport import Transport, path


class Operations(Transport):'''

Json = dict[str, Any]


def modules(document: Json) -> dict[Path, str]:
    schemas = document["components"]["schemas"]
    classes = [_class(name, schema) for name, schema in sorted(schemas.items())]
    methods = [
        _method(verb, route, operation, media_type, schemas)
        for route, operations in document["paths"].items()
        for verb, operation in operations.items()
        for media_type in operation.get("requestBody", {}).get("content", [None])
    ]
    return {
        PACKAGE / "schemas.py": _NOTICE + "\n\n".join([_SCHEMAS_START, *classes]),
        PACKAGE / "operations.py": _NOTICE + "\n".join([_OPERATIONS_START, *methods]),
    }


def _type(schema: Json, prefix: str = "") -> str:
    if "$ref" in schema:
        return prefix + str(schema["$ref"]).rpartition("/")[2]
    if "anyOf" in schema:
        return " | ".join(dict.fromkeys(_type(each, prefix) for each in schema["anyOf"]))
    if "enum" in schema:
        return f"Literal[{', '.join(map(_literal, schema['enum']))}]"
    if schema.get("format") == "binary":
        return "File"
    if schema.get("type") == "array":
        return f"list[{_type(schema.get('items', {}), prefix)}]"
    if schema.get("type") == "object":
        values = schema.get("additionalProperties")
        return f"dict[str, {_type(values, prefix) if isinstance(values, dict) else 'Any'}]"
    return _SCALARS.get(schema.get("type", ""), "Any")


def _literal(value: object) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)


def _class(name: str, schema: Json) -> str:
    lines = [f"class {name}(TypedDict):"]
    for field, content in schema["properties"].items():
        kind = _type(content) if field in schema.get("required", []) else f"NotRequired[{_type(content)}]"
        lines.append(f"    {field}: {kind}")
    return "\n".join(lines) + "\n"


def _method(verb: str, route: str, operation: Json, media_type: str | None, schemas: Json) -> str:
    content = operation["requestBody"]["content"] if media_type else {}
    body = _type(content[media_type]["schema"]).removesuffix(" | None") if media_type else None
    is_form = media_type == "multipart/form-data"
    name = operation["operationId"] + "_from_file" * (is_form and len(content) > 1)
    positional, named, query, sent = [], [], [], []
    for parameter in operation.get("parameters", []):
        key, place = parameter["name"], parameter["in"]
        variable = re.sub(r"\W", "_", key.lower()) + "_" * keyword.iskeyword(key)
        kind = _type(parameter["schema"], "s.")
        if place == "path":
            positional.append(f"{variable}: {kind}")
        elif not (body and key in schemas[body]["properties"]):
            optional = f"{kind.removesuffix(' | None')} | None = None"
            named.append(f"{variable}: {kind if parameter.get('required') else optional}")
            if place == "query":
                query.append(f'"{key}": {variable}')
            else:
                sent.append(f"{variable}={variable}")
    values, template = _PLACEHOLDER.findall(route), _PLACEHOLDER.sub("{}", route)
    address = f'path("{template}", {", ".join(values)})' if values else f'"{route}"'
    call = [f'"{verb.upper()}"', address, *["query"] * bool(query), *sent]
    call += [f"{'form' if is_form else 'json'}=body"] * bool(body)
    signature = ["self", *positional, *["*"] * bool(named), *named, *[f"**body: Unpack[s.{body}]"] * bool(body)]
    answer = _answer(operation)
    opening, closing = _UNCAST.get(answer, (f"return cast({answer}, self._call(", "))"))
    description = '"""' + " ".join((operation["description"] or operation["summary"]).split()) + '"""'
    return "".join(
        [
            _wrapped(1, f"def {name}(", signature, f") -> {answer}:"),
            textwrap.fill(description, _WIDTH, initial_indent=" " * 8, subsequent_indent=" " * 8) + "\n",
            _wrapped(2, "query = {", query, "}") if query else "",
            _wrapped(2, opening, call, closing),
        ]
    )


def _answer(operation: Json) -> str:
    kinds = [
        _type(content["schema"], "s.") if media_type == "application/json" else "Download"
        for status, response in operation["responses"].items()
        if status.startswith("2")
        for media_type, content in response.get("content", {}).items()
    ]
    return " | ".join(dict.fromkeys(kinds)) or "None"


def _wrapped(depth: int, opening: str, items: list[str], closing: str) -> str:
    """On one line if it fits, or else with the items filling lines of their own."""
    indent = "    " * depth
    if len(line := f"{indent}{opening}{', '.join(items)}{closing}") <= _WIDTH:
        return line + "\n"
    unbroken = " ".join(item.replace(" ", "\0") + "," for item in items)
    lines = textwrap.wrap(unbroken, _WIDTH - len(indent) - 4, break_long_words=False, break_on_hyphens=False)
    filled = "".join(f"{indent}    {line}\n" for line in lines).replace("\0", " ")
    return f"{indent}{opening}\n{filled}{indent}{closing}\n"


if __name__ == "__main__":
    printed = subprocess.check_output([Path(sys.executable).with_name("shoal"), "openapi"])
    for file, source in modules(json.loads(printed)).items():
        file.write_text(source, encoding="utf-8")
