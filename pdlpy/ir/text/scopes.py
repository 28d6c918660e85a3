"""Resolves %names to values, as regions open and close."""

from pdlpy.ir.literals.cursor import one_line
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.spans import plain_name, value_names
from pdlpy.source import Source


class _Scope:
    __slots__ = ("defined", "forward", "outer_names")

    def __init__(self, outer_names: dict[str, Value] | None) -> None:
        self.outer_names = outer_names  # set aside while an isolated region is open
        self.defined: dict[str, Value | None] = {}  # with the value that each name hides
        self.forward: dict[str, list[tuple[Op, int]]] = {}  # uses of names not yet defined


class Scopes:
    """The names that are visible at the reader's place, and the uses that still wait for one."""

    def __init__(self, source: Source, names: dict[str, Value]) -> None:
        self._source = source
        self._open: list[_Scope] = []
        self.names = names

    def open(self, isolated: bool) -> None:
        self._open.append(_Scope(self.names if isolated else None))
        if isolated:
            self.names = {}

    def define(self, name: str, value: Value, at: int) -> None:
        defined = self._open[-1].defined
        if name in defined:
            place = max(at, self._source.text.find(name, at))
            raise self._source.error(place, f"{name} is defined twice; rename one of them")
        defined[name] = self.names.get(name)
        self.names[name] = value

    def lookup(self, name: str) -> Value | None:
        return self.names.get(name) or self.names.get(plain_name(name))

    def use(self, op: Op, names: list[str]) -> None:
        visible, operands = self.names, op._operands
        for name in names:
            value = visible.get(name) or self.lookup(name)
            if value is None:
                self._open[-1].forward.setdefault(name, []).append((op, len(operands)))
            operands.append(value)  # type: ignore[arg-type]  # filled in by close

    def close(self) -> bool:
        """Returns False if some use must wait for a definition after the region."""
        scope, all_found = self._open.pop(), True
        for name, uses in scope.forward.items():
            if value := self.lookup(name):
                for op, index in uses:
                    op._operands[index] = value
            elif scope.outer_names is None:
                self._open[-1].forward.setdefault(name, []).extend(uses)
                all_found = False
            else:
                raise self._undefined(name, uses[0][0])
        if scope.outer_names is not None:
            self.names = scope.outer_names
            return True
        for name, hidden in scope.defined.items():
            if hidden is None:
                del self.names[name]
            else:
                self.names[name] = hidden
        return all_found

    def _undefined(self, name: str, op: Op) -> Exception:
        places = (
            found.start()
            for start, end in op._own_spans()
            for found in value_names(self._source.text, start, end)
            if found[0] == name
        )
        message = f"{one_line(name)} is not defined here; define it, or check its spelling"
        return self._source.error(next(places, op.offset), message)
