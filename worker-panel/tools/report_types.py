"""Writes a class for the Report of api/openapi.yaml, and for each object in it. Usage: report_types.py SPEC OUTPUT

Each class reads the JSON that it wraps only when asked, and so keeps fields that a later collector adds.
An optional string, flag or list that is absent reads as empty. Any other absent field reads as `None`.
"""

import sys
from pathlib import Path
from typing import Any

import yaml

Schema = dict[str, Any]

HEAD = """\
# Generated from api/openapi.yaml by tools/report_types.py.
# mypy: disable-error-code="no-any-return"
from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal


@dataclass
class JsonObject:
    data: dict[str, Any]
"""
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
EMPTY = {"string": '""', "boolean": "False", "array": "[]"}


class Writer:
    def __init__(self, schemas: dict[str, Schema]) -> None:
        self._schemas = schemas
        self.classes: dict[str, str] = {}

    def add_class(self, name: str, schema: Schema) -> None:
        fields = (self._field(name, key, each, key in schema["required"]) for key, each in schema["properties"].items())
        self.classes[name] = f"class {name}(JsonObject):\n" + "\n".join(fields)

    def _field(self, owner: str, key: str, schema: Schema, is_required: bool) -> str:
        name, schema = self._resolve(schema, owner + key.title())
        kind, is_nullable = _kind(schema)
        annotation, wrapped = self._type(name, schema, "value")
        default = "None" if is_nullable else EMPTY.get(kind, "None")
        read = f'self.data["{key}"]' if is_required else f'self.data.get("{key}", {default})'
        may_be_none = is_nullable or (not is_required and default == "None")
        return (
            f"    @{'property' if wrapped == 'value' else 'cached_property'}\n"
            f"    def {key}(self) -> {annotation}{' | None' * may_be_none}:\n"
            f"        value = {read}\n"
            f"        return {'None if value is None else ' * (may_be_none and wrapped != 'value')}{wrapped}\n"
        )

    def _resolve(self, schema: Schema, name: str) -> tuple[str, Schema]:
        if "$ref" not in schema:
            return name, schema
        name = schema["$ref"].rpartition("/")[2]
        return name, self._schemas[name]

    def _type(self, name: str, schema: Schema, value: str) -> tuple[str, str]:
        """The annotation, and the expression that wraps `value`."""
        kind, _ = _kind(schema)
        if kind == "choice":
            return f"Literal[{', '.join(map(repr, schema.get('enum') or [schema['const']]))}]", value
        if kind in SCALARS:
            return SCALARS[kind], value
        if "properties" in schema:
            self.add_class(name, schema)
            return name, f"{name}({value})"
        inner = schema["items"] if kind == "array" else schema["additionalProperties"]
        annotation, each = self._type(*self._resolve(inner, name), "each")
        if kind == "array":
            return f"list[{annotation}]", value if each == "each" else f"[{each} for each in {value}]"
        return f"dict[str, {annotation}]", value if each == "each" else f"{{k: {each} for k, each in {value}.items()}}"


def _kind(schema: Schema) -> tuple[str, bool]:
    """Its JSON type, and whether it may be null."""
    declared = schema.get("type", "choice")
    return (declared, False) if isinstance(declared, str) else (declared[0], "null" in declared)


if __name__ == "__main__":
    spec_path, output = map(Path, sys.argv[1:])
    schemas = yaml.safe_load(spec_path.read_text(encoding="utf-8"))["components"]["schemas"]
    writer = Writer(schemas)
    writer.add_class("Report", schemas["Report"])
    output.write_text("\n\n".join([HEAD, *writer.classes.values()]))
