"""Definitions of tools, from the providers' requests."""

from collections.abc import Iterator
from typing import Any

from sayso.errors import InvalidInput

_Json = dict[str, Any]
_LISTS = ("tools", "functionDeclarations", "function_declarations")
_WRAPPERS = ("function", "custom", "toolSpec")
_SCHEMAS = (
    *("parameters", "input_schema", "inputSchema"),
    *("parametersJsonSchema", "parameters_json_schema"),
)
_OWN_KINDS = (None, "function", "custom")
_GEMINI_TYPES = ("OBJECT", "ARRAY", "STRING", "NUMBER", "INTEGER", "BOOLEAN", "NULL")
_VALUES = ("enum", "const", "default", "example", "examples")  # what these hold is no schema


def read_tools(given: Any) -> list[_Json]:
    """Each function as `{name, description?, parameters?}`, with a JSON Schema.

    Tools that the provider defines are left out. They have no definition to train on, and their
    settings can hold a server's credentials or a person's location.
    """
    if not isinstance(given, list):
        raise InvalidInput("tools must be a list of definitions, as you give them to the model.")
    found: list[_Json] = []
    for index, tool in enumerate(given):
        try:
            found += _functions(tool)
        except InvalidInput as error:
            raise InvalidInput(f"Tool {index} {error}") from None
    return found


def _functions(tool: Any) -> Iterator[_Json]:
    if not isinstance(tool, dict):
        raise InvalidInput("must be a definition, such as {name, description, parameters}.")
    if listed := next((tool[key] for key in _LISTS if isinstance(tool.get(key), list)), None):
        for inner in listed:
            yield from _functions(inner)
        return
    if tool.get("type") not in _OWN_KINDS:
        return
    inner = next((tool[key] for key in _WRAPPERS if isinstance(tool.get(key), dict)), tool)
    if inner.keys() & {"type", "name", "description", *_SCHEMAS} or inner is not tool:
        yield _function(inner)
    elif not all(isinstance(value, dict | list | None) for value in tool.values()):
        raise InvalidInput("needs a name.")  # Gemini's own are like {"googleSearch": {}}


def _function(tool: _Json) -> _Json:
    name, description = tool.get("name"), tool.get("description")
    schema = next((tool[key] for key in _SCHEMAS if tool.get(key) is not None), None)
    if not (name and isinstance(name, str)):
        raise InvalidInput("needs a name.")
    if not isinstance(description, str | None) or not isinstance(schema, dict | None):
        raise InvalidInput("needs text as its description, and a JSON Schema as its parameters.")
    if schema and schema.keys() == {"json"}:  # Bedrock's
        schema = schema["json"]
    function = {"name": name, "description": description, "parameters": _as_json_schema(schema)}
    return {key: value for key, value in function.items() if value}


def _as_json_schema(schema: Any) -> Any:
    """Gemini writes types in capitals."""
    if isinstance(schema, list):
        return list(map(_as_json_schema, schema))
    if not isinstance(schema, dict):
        return schema
    converted = {}
    for key, value in schema.items():
        if key == "type" and value in _GEMINI_TYPES:
            value = value.lower()
        elif key == "properties" and isinstance(value, dict):
            value = {name: _as_json_schema(inner) for name, inner in value.items()}
        elif key not in _VALUES:
            value = _as_json_schema(value)
        converted[key] = value
    return converted
