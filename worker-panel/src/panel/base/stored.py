"""Declares how a class is written as JSON, so that renaming one of its fields changes nothing that is stored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Converted:
    """A field that is not plain JSON."""

    field: str
    load: Callable[[Any], Any]
    dump: Callable[[Any], Any]


class Form(Generic[T]):
    """Each keyword is a stored key, and its value is the field that it fills. A released key never changes."""

    def __init__(self, make: Callable[..., T], /, **fields: str | Converted) -> None:
        self._make = make
        self._plain = {key: field for key, field in fields.items() if isinstance(field, str)}
        self._converted = {key: field for key, field in fields.items() if isinstance(field, Converted)}

    def load(self, stored: Mapping[str, Any], /, **others: Any) -> T:
        """An unknown key is ignored, and a missing one leaves the field's default."""
        fields = {field: stored[key] for key, field in self._plain.items() if key in stored}
        for key, converted in self._converted.items():
            if stored.get(key) is not None:
                fields[converted.field] = converted.load(stored[key])
        return self._make(**fields | others)

    def dump(self, value: T) -> dict[str, Any]:
        stored = {key: getattr(value, field) for key, field in self._plain.items()}
        for key, converted in self._converted.items():
            content = getattr(value, converted.field)
            stored[key] = None if content is None else converted.dump(content)
        return stored
