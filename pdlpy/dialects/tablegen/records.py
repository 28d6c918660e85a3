"""TableGen's records, with the references between them followed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple


class UntranslatableError(Exception):
    """A part of a definition is C++, or has no equal in pdlpy's notation."""


class DagArgument(NamedTuple):
    """One item of a list such as `(ins I32:$lhs)`. Its name can be empty."""

    name: str
    record: Record


class Record:
    """One `def`."""

    def __init__(self, records: Records, name: str) -> None:
        self.records = records
        self.name = name
        self._fields: Mapping[str, Any] = records.dump[name]

    @property
    def is_anonymous(self) -> bool:
        return bool(self._fields["!anonymous"])

    @property
    def file(self) -> str:
        """The name of the file that defines it, without folders."""
        return str(self._fields.get("!locs", [""])[0]).rpartition(":")[0]

    def is_a(self, *classes: str) -> bool:
        return any(name in self._fields["!superclasses"] for name in classes)

    def text(self, field: str) -> str:
        value = self._fields.get(field)
        return value.strip() if isinstance(value, str) else ""

    def number(self, field: str) -> int:
        value = self._fields.get(field)
        return value if isinstance(value, int) else 0

    def texts(self, field: str) -> list[str]:
        return [item for item in self._fields.get(field) or () if isinstance(item, str)]

    def get(self, field: str) -> Record | None:
        return self._followed(self._fields.get(field))

    def all(self, field: str) -> list[Record]:
        return list(filter(None, map(self._followed, self._fields.get(field) or ())))

    def count(self, field: str) -> int:
        """How many items a list with names has."""
        return len((self._fields.get(field) or {}).get("args", ()))

    def named(self, field: str) -> list[DagArgument]:
        items = (self._fields.get(field) or {}).get("args", ())
        found = ((name or "", self._followed(value)) for value, name in items)
        return [DagArgument(name, record) for name, record in found if record]

    def layers(self) -> Iterator[Record]:
        """An attribute or a property, and those that it wraps, as `OptionalAttr<I32Attr>` does."""
        layer: Record | None = self
        while layer:
            yield layer
            layer = layer.get("baseAttr") or layer.get("baseProperty")

    def _followed(self, value: object) -> Record | None:
        is_reference = isinstance(value, dict) and value.get("kind") == "def"
        return Record(self.records, value["def"]) if is_reference else None  # type: ignore[index]


class Records:
    """All that one .td file defines or includes."""

    def __init__(self, dump: Mapping[str, Any]) -> None:
        self.dump = dump

    def of_class(self, name: str) -> list[Record]:
        return [Record(self, record_name) for record_name in self.dump["!instanceof"].get(name, ())]

    def of_cpp_class(self, written: str, kind: str) -> Record | None:
        """The op, or the `AttrOrTypeDef`, that C++ code means by a name, if only one can be."""
        wanted = "::" + written.strip().lstrip(":")
        last = wanted.rpartition("::")[2]
        listed = self._by_class_name.get((kind, last), [])
        found = [record for full, record in listed if full.endswith(wanted)]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_class_name(self) -> dict[tuple[str, str], list[tuple[str, Record]]]:
        classes: dict[tuple[str, str], list[tuple[str, Record]]] = {}
        for kind in "Op", "AttrOrTypeDef":
            for record in self.of_class(kind):
                # An op's class is its `def`, without the prefix that ends at the first `_`.
                name = record.text("cppClassName") or record.name.split("_", 1)[-1]
                owner = record.get("dialect") or record
                full = f"::{owner.text('cppNamespace').lstrip(':')}::{name}"
                classes.setdefault((kind, name), []).append((full, record))
        return classes


def op_name(op: Record) -> str:
    return f"{dialect_of(op)}.{op.text('opName')}"


def dialect_of(record: Record) -> str:
    dialect = record.get("opDialect") or record.get("dialect")
    return dialect.text("name") if dialect else ""


def traits_of(op: Record) -> list[Record]:
    """With lists of traits, such as `Pure`, opened."""
    found = []
    for trait in op.all("traits"):
        found += traits_of(trait) if trait.is_a("TraitList") else [trait]
    return found


def squeezed(code: str) -> str:
    """C++ without spaces, or the namespaces that every file spells in its own way."""
    return re.sub(r"\s+|(?<![\w:])(?:::)?(?:mlir|llvm)::", "", code)
