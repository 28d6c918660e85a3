"""What can stand at the cursor, and what the word under it is, from the ops' definitions.

The text before the cursor seldom parses while it is being typed, so this reads only its brackets.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pdlpy.dialects.attribute_kinds import AttributeDefinition, Bits, Cases, Prefixed
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import Catalog
from pdlpy.dialects.traits import Effects
from pdlpy.frontend.grammar import keywords
from pdlpy.frontend.lower.scope import COMMON_TYPES, language_functions
from pdlpy.frontend.syntax import Span
from pdlpy.rules.model import Builtin
from pdlpy.workbench.lsp.documents import NOT_CODE

_TOKEN = re.compile(rf"{NOT_CODE}|[\w$.]+|\S")
_WORD_AT_END = re.compile(r"[\w$.]*\Z")
_OP_NAME = re.compile(r'"?([^\W\d]\w*\.[\w$.]+)"?')
_LOOK_BACK = 4_000  # characters


class Hint(NamedTuple):
    text: str
    kind: str  # as the protocol names it
    detail: str = ""


class _Bracket(NamedTuple):
    """One that is still open. `op` has it for its operands or its attributes."""

    sign: str
    op: str | None


class Context:
    """What the text before the cursor says. `typed` is the word that it ends in."""

    def __init__(self, before: str) -> None:
        if len(before) > _LOOK_BACK:
            before = before[before.find("\n", -_LOOK_BACK) + 1 :]
        self.typed = next(_WORD_AT_END.finditer(before, max(0, len(before) - 200)))[0]
        every = _TOKEN.findall(before[: len(before) - len(self.typed)])
        is_open = not before[: len(before) - len(self.typed)][-1:].isspace()
        last = every[-1] if every else ""
        self.is_in_comment = last.startswith("//") and "\n" not in before[before.rfind(last) :]
        self.is_in_string = is_open and last.startswith('"') and (last == '"' or last[-1] != '"')
        tokens = [token for token in every if not token.startswith("//")]
        self.tokens = tokens[:-1] if self.is_in_string else tokens
        self.op = self._op_with_open_attributes()

    def _op_with_open_attributes(self) -> str | None:
        open_: list[_Bracket] = []
        named: dict[str, str] = {}
        closed, tokens = None, ["", "", *self.tokens]
        for at, token in enumerate(tokens):
            if token == "(":
                found = _OP_NAME.fullmatch(tokens[at - 1])
                open_.append(_Bracket(token, found[1] if found else None))
                named |= {tokens[at - 3]: found[1]} if found and tokens[at - 2] == "=" else {}
            elif token in ("[", "{"):
                op = closed.op if closed and tokens[at - 1] == ")" else None
                op = named.get(tokens[at - 1]) if tokens[at - 2] == "annotate" else op
                open_.append(_Bracket(token, op))
            elif token in (")", "]", "}") and open_:
                closed = open_.pop()
        return open_[-1].op if open_ and open_[-1].sign == "{" else None

    @property
    def is_at_key(self) -> bool:
        return self.op is not None and self.tokens[-1] in ("{", ",")

    @property
    def key(self) -> str | None:
        """That of the attribute whose value comes next."""
        return self.tokens[-2] if self.op and self.tokens[-1] == "=" else None


def completions(context: Context, catalog: Catalog, names: Iterable[str]) -> Iterator[Hint]:
    attributes = catalog.find(context.op or "").attributes
    if context.is_in_comment:
        return
    if context.is_at_key:
        yield from (Hint(key, "Property", _kind(one)) for key, one in attributes.items())
        return
    if context.key in attributes and (cases := _cases(attributes[context.key])):
        quote = "" if context.is_in_string else '"'
        yield from (Hint(f"{quote}{case}{quote}", "EnumMember") for case in cases)
    elif "." in context.typed:
        for name in catalog.ops_of(context.typed.partition(".")[0]):
            yield Hint(name, "Constructor")
    elif not context.is_in_string:
        yield from (Hint(name, "Variable") for name in names)
        for name, builtins in language_functions().items():
            yield Hint(name, "Function", "; ".join(map(_signature, builtins)))
        yield from (Hint(name, "Module", "a dialect") for name in catalog.dialects)
        yield from (Hint(word, "Keyword") for word in keywords())
        yield from (Hint(word, "TypeParameter") for word in COMMON_TYPES)


def about(word: str, context: Context, catalog: Catalog, is_called: bool) -> str | None:
    """In Markdown."""
    attributes = catalog.find(context.op or "").attributes
    if word in attributes and context.is_at_key:
        return f"{_code(word)} of {context.op}\n\n{_code(_kind(attributes[word]))}"
    if context.key in attributes and word in _cases(attributes[context.key]):
        cases = ", ".join(_cases(attributes[context.key]))
        return f"A case of {context.key} in {context.op}, which is one of:\n\n{_code(cases)}"
    if "." in word and (definition := catalog.find(word)).is_known:
        return _code("\n".join(_of_op(word, definition)))
    if is_called and word in language_functions():
        builtins = language_functions()[word]
        return _code("\n".join(map(_signature, builtins)) or f"{word}(...)") + "\n\nA built-in."
    return None


def declaration_text(declaration: Span) -> str:
    """Its line."""
    source, line = declaration.source, declaration.location.line
    text = source.text[source.line_starts[line - 1] :].splitlines()[0]
    return f"{_code(text.strip())}\n\nLine {line}."


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"\n{fence}\n{text}\n{fence}\n"


def _cases(attribute: AttributeDefinition) -> list[str]:
    kind = attribute.kind
    if isinstance(kind, Cases | Bits):
        return list(kind.numbers)
    return list(kind.cases) if isinstance(kind, Prefixed) else []


def _kind(attribute: AttributeDefinition) -> str:
    usual = f", {attribute.default} if left out" if attribute.default else ", optional"
    return attribute.description + ("" if attribute.required else usual)


def _of_op(name: str, definition: OpDefinition) -> Iterator[str]:
    yield name
    yield from [f"  {definition.signature_text}"] if definition.signature_text else []
    yield from (f"  {key}: {_kind(one)}" for key, one in definition.attributes.items())
    traits = ["commutative"] * definition.traits.commutative
    traits += ["no effects"] * (definition.effects is Effects.NONE)
    yield from [f"  {', '.join(traits)}"] if traits else []


def _signature(builtin: Builtin) -> str:
    given = ", ".join(sort.description for sort in builtin.parameters) + "..." * builtin.variadic
    words = f": {', '.join(builtin.words)}" if builtin.words else ""
    return f"{builtin.wording.spelling}({given}) -> {builtin.result.description}{words}"
