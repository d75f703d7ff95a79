"""The JSON schema of a model's answer, made from the struct that the answer is read into."""

from collections.abc import Collection

import msgspec

from plantrack.core.base.files import Json


def answer_schema(struct: type, optional: Collection[str] = ()) -> Json:
    """The schema in the closed form that the APIs enforce: no `$ref`, and no key but those listed.

    Every key is required, so that the model thinks about each, except the `optional` ones, which
    are written as "Struct.key". A string's `examples` become the only words allowed.
    """

    def convert(kind: msgspec.inspect.Type) -> Json:
        if isinstance(kind, msgspec.inspect.StructType):
            keys = {one.name: convert(one.type) for one in kind.fields}
            return {
                "type": "object",
                "properties": keys,
                "required": [key for key in keys if f"{kind.cls.__name__}.{key}" not in optional],
                "additionalProperties": False,
            }
        if isinstance(kind, msgspec.inspect.UnionType):
            return convert(kind.types[0])
        if isinstance(kind, msgspec.inspect.ListType):
            return {"type": "array", "items": convert(kind.item_type)}
        if isinstance(kind, msgspec.inspect.Metadata) and kind.extra_json_schema:
            return {"type": "string", "enum": kind.extra_json_schema["examples"]}
        return {"type": "string"}

    return convert(msgspec.inspect.type_info(struct))
