"""A tool: its parameters give both the schema that a client sees and the check of its arguments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError

Words = Annotated[str, msgspec.Meta(pattern=r"\S")]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[[api.Repo, api.Caller, dict[str, Any]], str]
    required: Mapping[str, Any] = field(default_factory=dict)  # types, by name
    optional: Mapping[str, Any] = field(default_factory=dict)
    read_only: bool = True

    def schema(self) -> dict[str, Any]:
        types = {**self.required, **self.optional}
        properties = {name: msgspec.json.schema(kind) for name, kind in types.items()}
        for schema in properties.values():
            # Some hosts refuse a schema with a pattern, or an enumeration without its type.
            schema.pop("pattern", None)
            schema.setdefault("type", "string")
        return {"type": "object", "properties": properties, "required": list(self.required)}

    def checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        types = {**self.required, **self.optional}
        # Models fill in what they mean to leave out.
        given = {name: value for name, value in arguments.items() if value not in (None, "", [])}
        problems = [f"{name} is required" for name in self.required if name not in given]
        problems += [f"there is no parameter {name}" for name in given if name not in types]
        for name in given.keys() & types.keys():
            try:
                given[name] = msgspec.convert(given[name], types[name])
            except msgspec.ValidationError as error:
                problems.append(f"{name}: {error}")
        if problems:
            raise PlanTrackError(
                f"{self.name}: {'; '.join(sorted(problems))}.",
                f"Its parameters are: {', '.join(types) or 'none'}.",
            )
        return given
