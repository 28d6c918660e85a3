"""Lowers the lines of a `conversion`. Its patterns are lowered as those of any phase are."""

from collections.abc import Sequence

from pdlpy.frontend import syntax
from pdlpy.frontend.lower.binding import Binding
from pdlpy.frontend.lower.expressions import Expressions, blaming
from pdlpy.frontend.lower.patterns import lower_pattern
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.parse import split_holes
from pdlpy.matcher.type_converter import SUBJECT, TypeLine, TypeLines
from pdlpy.rules import build, shapes
from pdlpy.rules import builtins as fn
from pdlpy.rules.conversion import CAST, is_among
from pdlpy.rules.conversion_terms import IN_HOLE
from pdlpy.rules.model import Calling, Reach, Term
from pdlpy.rules.rule import Conversion, Rule
from pdlpy.rules.sorts import BOOL, TYPE
from pdlpy.rules.terms import make_term, subterms
from pdlpy.rules.walks import substitute

Line = syntax.TypeLine | syntax.OpList | syntax.Cast


def lower_conversion(
    name: str, node: syntax.Phase, lines: Sequence[tuple[Line, Scope]]
) -> Conversion:
    types: list[TypeLine] = []
    casts: list[Rule] = []
    listed: dict[str, list[str]] = {"illegal": [], "legal": [], "retype": []}
    for line, scope in lines:
        with blaming(line.span):
            match line:
                case syntax.TypeLine():
                    types.append(_TypeBinding(line, scope).lowered())
                case syntax.OpList():
                    listed[line.keyword.text] += [_op_names(text, scope) for text in line.names]
                case syntax.Cast():
                    casts += lower_pattern(_as_pattern(line), scope)
    converter = TypeLines(tuple(types))
    for example in converter.examples:
        converter.convert(example)  # which reports a chain of lines now
    illegal, legal, retyped = map(tuple, listed.values())
    place = node.span.location
    return Conversion(name, place, node.is_partial, converter, illegal, legal, retyped, (*casts,))


class _TypeBinding(Binding):
    """The left of a `type` line is matched as an operand's type is."""

    def __init__(self, line: syntax.TypeLine, scope: Scope) -> None:
        self._line, self._clauses = line, line.where.clauses if line.where else ()
        whole = syntax.Where(line.span, (line.old, line.new, *self._clauses))
        super().__init__((), scope, [whole])

    def lowered(self) -> TypeLine:
        line, scope, term = self._line, self.scope, self._expressions.term
        if isinstance(line.old, syntax.Mlir):
            self._bind_holes(line.old)
        self._type(line.old, SUBJECT)
        self._compare_postponed()
        tests = [test.term for test in build.close_searches(self._steps)]
        for clause in self._clauses:
            condition = clause.condition if isinstance(clause, syntax.Explained) else clause
            tests.append(term(condition, scope, BOOL))
        results = [term(node, scope, TYPE) for node in syntax.result_list(line.new)]
        if not results:
            raise line.span.error("a type must become at least one type")
        return TypeLine(
            self._of_type_alone(tests), self._of_type_alone(results), line.span.location
        )

    def _bind_holes(self, node: syntax.Mlir) -> None:
        """In `complex<${T}>`, a new name is bound to what stands in its place."""
        parts = split_holes(node)
        pieces, type_ = tuple(parts[::2]), make_term(fn.TYPE_OF, SUBJECT)
        for number, hole in enumerate(parts[1::2]):
            name = "" if isinstance(hole, str) else self._free_name(hole)
            if name and not self.scope.word(name):
                self.scope.names[name] = make_term(IN_HOLE, type_, pieces, number)

    def _of_type_alone(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        """A size is as the type writes it, whatever the IR shows of some value."""
        sizes = (*fn.SIZES, *fn.SHAPES)
        written = tuple(
            substitute(
                term, lambda part: shapes.as_written(part) if part.builtin in sizes else None
            )
            for term in terms
        )
        for builtin in (part.builtin for part in subterms(written) if part.builtin):
            if builtin.calling is Calling.WITH_FACTS or builtin.reach is Reach.ANYWHERE:
                raise self._line.span.error(f"a `type` line cannot call {builtin}")
        return written


def _op_names(node: syntax.Text, scope: Scope) -> str:
    names: str = Expressions().constant(node, scope, fn.NAME.result).value
    dialect, dot, _ = names.partition(".")
    if not (dot or "*" in names):
        raise node.span.error(f"for all the ops of a dialect, write {names}.*")
    known = scope.loading.natives.catalog.all_ops_of(dialect)
    if known and not any(is_among(name, [names]) for name in known):
        scope.loading.warn(node.span, f"{names} is none of the ops of {dialect} that pdlpy knows")
    return names


def _as_pattern(node: syntax.Cast) -> syntax.Pattern:
    """A `cast` line is short for a pattern that replaces the cast which stands at a border."""
    span = node.span
    root, name = syntax.Name(span, syntax.CAST_NAME), syntax.Text(span, CAST, False)
    op = syntax.OpCall(span, None, None, name, node.operands, (), node.results, ())
    where = [node.where] if node.where else []
    body: tuple[syntax.Statement, ...] = syntax.Match(span, root, op), *where
    body += (syntax.Replace(span, root, node.value),)
    title = syntax.Text(span, f"the cast on line {span.location.line}", False)
    return syntax.Pattern(span, title, syntax.Integer(span, "0"), False, (), body)
