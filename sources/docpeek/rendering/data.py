"""Results as JSON data."""

import dataclasses
from collections.abc import Mapping
from typing import Any


def as_data(value: Any) -> Any:
    if isinstance(value, tuple):
        return [as_data(item) for item in value]
    if isinstance(value, Mapping):
        return {key: as_data(item) for key, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return value
    return {
        field.name: as_data(item)
        for field in dataclasses.fields(value)
        if field.repr and (item := getattr(value, field.name)) != field.default
    }
