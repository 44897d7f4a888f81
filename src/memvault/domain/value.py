"""The base of everything that is stored or crosses a layer."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    # Schemas are built at first use, so that a command pays only for the types it touches.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        use_attribute_docstrings=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )
