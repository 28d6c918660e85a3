"""Resolves %names to values, as regions open and close."""

from attrs import Factory, define

from pdlpy.ir.literals.cursor import one_line
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.spans import plain_name, value_names
from pdlpy.source import Source


@define(eq=False)
class _Scope:
    outer_names: dict[str, Value] | None  # set aside while an isolated region is open
    defined: dict[str, Value | None] = Factory(dict)  # with the value that each name hides
    forward: dict[str, list[tuple[Op, int]]] = Factory(dict)  # uses of names not yet defined


class Scopes:
    """The names that are visible at the reader's place, and the uses that still wait for one."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._open: list[_Scope] = []
        self.names: dict[str, Value] = {}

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

    def close(self) -> None:
        scope = self._open.pop()
        for name, uses in scope.forward.items():
            if value := self.lookup(name):
                for op, index in uses:
                    op._operands[index] = value
            elif scope.outer_names is None:
                self._open[-1].forward.setdefault(name, []).extend(uses)
            else:
                raise self._undefined(name, uses[0][0])
        if scope.outer_names is not None:
            self.names = scope.outer_names
            return
        for name, hidden in scope.defined.items():
            if hidden is None:
                del self.names[name]
            else:
                self.names[name] = hidden

    def _undefined(self, name: str, op: Op) -> Exception:
        places = (
            found.start()
            for start, end in op._own_spans()
            for found in value_names(self._source.text, start, end)
            if found[0] == name
        )
        message = f"{one_line(name)} is not defined here; define it, or check its spelling"
        return self._source.error(next(places, op.offset), message)
