"""Writes the winners as a pattern file that stands by itself, with one rule for each shape."""

from collections.abc import Iterator, Mapping

from pdlpy.export.pattern_language.text import comment, fresh
from pdlpy.iree.choices import Choice
from pdlpy.iree.routes import Router
from pdlpy.iree.tuning.report import seconds_text
from pdlpy.iree.tuning.search import Candidate, Shape
from pdlpy.iree.tuning.space import Space
from pdlpy.reports.configs import has_kernel
from pdlpy.reports.suggest.layout import Body, pattern_text
from pdlpy.reports.suggest.lending import is_in_a_draft
from pdlpy.reports.suggest.subject import Subject, subject_of
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.printer import Printer

_PRIORITY = 100  # what has been measured goes before rules of thumb


def rules_text(
    router: Router,
    space: Space,
    winners: Mapping[Shape, Candidate],
    about: tuple[str, str, str],
    times: tuple[float, float] | None,
) -> str:
    """`about` names the search space, the model and the device."""
    rules: dict[Subject, tuple[Choice, list[str]]] = {}
    for shape, winner in winners.items():
        assert winner.point is not None
        values = ", ".join(
            f"{name} = {value}" for name, value in space.values(winner.point).items()
        )
        gain = f"{seconds_text(shape.own.time)} -> {seconds_text(winner.time)}"
        for choice in _choices(router, winner):
            notes = [f"{gain} in {choice.dispatch}.", *[f"Found at {values}."] * bool(values)]
            rules.setdefault(subject_of(choice.op, size_facts(), set()), (choice, notes))
    breadths, names = sorted({subject.breadth[:-1] for subject in rules}, reverse=True), set[str]()
    blocks = [
        pattern_text(
            fresh(f"tuned_{subject.title}", names),
            _PRIORITY + breadths.index(subject.breadth[:-1]),
            notes,
            subject,
            Body(choice.settings, _conditions(choice, subject)),
        )
        for subject, (choice, notes) in rules.items()
    ]
    head = ["Tuned by `pdlpy tune {} {} --device {}`, for:".format(*about)]
    head.append(" ".join(router.iree.flags) or "the targets in the model")
    if not rules:
        head.append("No candidate beat IREE's own choices.")
    elif times:
        head.append("The model went from {} to {}.".format(*map(seconds_text, times)))
    else:
        head.append("The search was interrupted, so these were timed only briefly.")
    return "\n\n".join(["\n".join(map(comment, head)), *blocks]) + "\n"


def _choices(router: Router, winner: Candidate) -> Iterator[Choice]:
    """In the view, and with any veto, with which IREE keeps them."""
    for delivery in router.deliver(winner.wishes).values():
        yield from (verdict.choice for verdict in delivery.verdicts)


def _conditions(choice: Choice, subject: Subject) -> list[str]:
    """A config suits any op of its shape, but a kernel needs all that its rule asked for."""
    if not has_kernel(choice.settings):
        return []
    printer = Printer(dict(subject.names))
    tests = (test.term for test in choice.rule.conditions if not is_in_a_draft(test.term))
    return list(dict.fromkeys(map(printer.text, tests)))
