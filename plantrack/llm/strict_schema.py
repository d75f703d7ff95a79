"""OpenAI's strict schemas, in which every property is required and no other is allowed."""

from typing import Any

from plantrack.core.base.files import Json


class StrictSchema:
    """An optional property becomes one that may be null, and `restore` drops those nulls."""

    def __init__(self, schema: Json) -> None:
        self._optional: set[str] = set()
        self.schema = self._convert(schema)

    def _convert(self, schema: Json) -> Json:
        strict = {key: value for key, value in schema.items() if key != "default"}
        if "items" in schema:
            strict["items"] = self._convert(schema["items"])
        if "anyOf" in schema:
            strict["anyOf"] = [self._convert(one) for one in schema["anyOf"]]
        for key in ("properties", "$defs"):
            if key in schema:
                strict[key] = {name: self._convert(one) for name, one in schema[key].items()}
        if "properties" in schema:
            properties = strict["properties"]
            for name in set(properties) - set(schema.get("required", ())):
                self._optional.add(name)
                properties[name] = {"anyOf": [properties[name], {"type": "null"}]}
            strict |= {"required": list(properties), "additionalProperties": False}
        return strict

    def restore(self, answer: Any) -> Any:
        """Drop the nulls that stand for absent optional keys, so that the answer fits the original
        schema."""
        if isinstance(answer, list):
            return [self.restore(item) for item in answer]
        if not isinstance(answer, dict):
            return answer
        return {
            key: self.restore(value)
            for key, value in answer.items()
            if value is not None or key not in self._optional
        }
