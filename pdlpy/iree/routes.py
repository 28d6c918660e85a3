"""Finds, for each executable, a way to hand IREE the rules' choices so that it keeps them.

No one way serves all, so they are tried in turn, and IREE's own output judges each:

    early      annotate the early view, and have IREE configure it    static sizes
    late       annotate the late view, and have IREE configure again  split sizes, data tiling
    in place   overwrite what IREE has configured                     a lowering_config alone
    unsplit    as early, with the splitting of dynamic sizes off      a config for the whole size

Invariant: a choice is `kept` only if it stands in the very text that goes into the binary. And the
choice of a lower priority never takes the place of one that is lost.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from attrs import evolve

from pdlpy.ir.text.writer import entries_text
from pdlpy.iree import choices as views
from pdlpy.iree.choices import Choice
from pdlpy.iree.doubts import doubtful_keys, is_surely_read, without
from pdlpy.iree.executables import Executable, Program
from pdlpy.iree.fates import Fate, Verdict, judge, kernel_in
from pdlpy.iree.tools import CONFIGURATIONS, SOURCES, Iree, reasons, succeeded
from pdlpy.programs import Finished
from pdlpy.records import frozen
from pdlpy.reports.configs import (
    COMPILATION,
    KERNEL,
    KERNEL_FILE,
    VETO,
    Settings,
)

VETOED = f'pdlpy added {KERNEL} = "none", or IREE\'s own kernel would have taken the op'
_NO_SPLITTING = "--iree-codegen-block-dynamic-dimensions-of-contractions=false"
_UNSPLIT = "pdlpy kept IREE from splitting its dynamic sizes"
_CARRIER = "pdlpy.choices"  # IREE prints this attribute back, which shows how it spells each
_MACHINE_CODE = re.compile(r"hal\.executable\.binary .*?data = (dense<.*?>)")


@frozen
class Wish:
    """What the rules choose in each view of one executable."""

    early: Sequence[Choice] = ()
    late: Sequence[Choice] = ()
    refused: Sequence[Verdict] = ()


@frozen
class Delivery:
    """A configured executable, and what became of the choices in it."""

    executable: Executable
    verdicts: Sequence[Verdict]

    @property
    def is_kept(self) -> bool:
        return all(verdict.fate is Fate.KEPT for verdict in self.verdicts)

    @property
    def why_not(self) -> str:
        return next(one.details[-1] for one in self.verdicts if one.fate is not Fate.KEPT)

    def with_detail(self, detail: str, fate: Fate | None = None) -> "Delivery":
        verdicts = [
            Verdict(old.choice, fate or old.fate, tuple(dict.fromkeys((*old.details, detail))))
            for old in self.verdicts
        ]
        return evolve(self, verdicts=verdicts)


@frozen(eq=False)
class _Attempt:
    """Choices on a view, for IREE to configure."""

    view: Executable
    choices: Sequence[Choice]
    is_late: bool = False
    flags: tuple[str, ...] = ()


class Router:
    """Holds a model's executables as IREE forms them, and as it configures them by itself."""

    def __init__(self, iree: Iree, program: Program, is_configured: bool) -> None:
        self.iree, self.program = iree, program
        self.early: Mapping[str, Executable] = {} if is_configured else program.executables
        self.own: Mapping[str, Executable] = program.executables
        if self.early:
            text = program.only(self.early.values())
            printed = succeeded(iree.lower(text, SOURCES, CONFIGURATIONS))
            self.own = program.taken_back(Program(printed.output))

    @cached_property
    def late(self) -> Mapping[str, Executable]:
        return {name: views.late_view(own, self.early.get(name)) for name, own in self.own.items()}

    def deliver(self, wishes: Mapping[str, Wish]) -> dict[str, Delivery]:
        """The first way is tried for all executables in one run, since it mostly holds."""
        refused = {name: wish.refused for name, wish in wishes.items() if wish.refused}
        lost = {name: Delivery(self.own[name], verdicts) for name, verdicts in refused.items()}
        attempts = {name: self._attempts(name, wishes[name]) for name in wishes if name not in lost}
        firsts = [ways[0] for ways in attempts.values()]
        tried = self._configure(firsts) if len(firsts) > 1 else None
        known = dict(zip(firsts, tried)) if isinstance(tried, list) else {}
        return lost | {
            name: _with_losers(self._first_that_holds(name, ways, known), wishes[name])
            for name, ways in attempts.items()
        }

    def _attempts(self, name: str, wish: Wish) -> list[_Attempt]:
        """Those for the view with the higher priority, or for both if that is the same."""
        best = max(choice.rank for choice in (*wish.early, *wish.late))
        attempts = []
        if any(choice.rank == best for choice in wish.early):
            attempts.append(_Attempt(self.early[name], wish.early))
        if any(choice.rank == best for choice in wish.late):
            attempts.append(_Attempt(self.late[name], wish.late, is_late=True))
        return attempts

    def _first_that_holds(
        self, name: str, attempts: Sequence[_Attempt], known: Mapping[_Attempt, Delivery]
    ) -> Delivery:
        for attempt in attempts:
            delivery = self._unless_unread(self._with_veto_if_needed(attempt, known.get(attempt)))
            if attempt.is_late and not delivery.is_kept and self._can_go_in_place(attempt):
                delivery = self._in_place(name, attempt.choices)
            if delivery.is_kept:
                return delivery
        whole = attempts[-1]
        if whole.is_late or not any(map(_has_a_dynamic_size, whole.choices)):
            return delivery
        if not any(choice.decides for choice in whole.choices):
            return delivery
        unsplit = self._with_veto_if_needed(evolve(whole, flags=(_NO_SPLITTING,)))
        if not unsplit.is_kept:
            return delivery
        if (translated := self.translate(unsplit.executable)).status == 0:
            return unsplit.with_detail(_UNSPLIT)
        problem = "; ".join(reasons(translated))
        return delivery.with_detail(f"with its sizes not split, IREE rejects it: {problem}")

    def _with_veto_if_needed(self, attempt: _Attempt, known: Delivery | None = None) -> Delivery:
        delivery = known or self._alone(attempt)
        open_to_kernels = [
            verdict.choice
            for verdict in delivery.verdicts
            if verdict.fate is Fate.OVERWRITTEN and KERNEL not in verdict.choice.settings
        ]
        if not (open_to_kernels and kernel_in(delivery.executable.op)):
            return delivery
        vetoed = [
            evolve(choice, settings={**choice.settings, **VETO})
            if choice in open_to_kernels
            else choice
            for choice in attempt.choices
        ]
        second = self._alone(evolve(attempt, choices=vetoed))
        return second.with_detail(VETOED) if second.is_kept else delivery

    def _alone(self, attempt: _Attempt) -> Delivery:
        tried = self._configure([attempt])
        if isinstance(tried, list):
            return tried[0]
        why = tuple(reasons(tried))
        verdicts = [Verdict(choice, Fate.FAILED, why) for choice in attempt.choices]
        return Delivery(self.own[attempt.view.name], verdicts)

    def _configure(self, attempts: Sequence[_Attempt]) -> list[Delivery] | Finished:
        """They have the same flags."""
        given = list(map(self._annotated, attempts))
        text = self.program.only(given, _carrier(attempts))
        finished = self.iree.with_flags(*attempts[0].flags).lower(text, SOURCES, CONFIGURATIONS)
        if finished.status != 0:
            return finished
        printed = Program(finished.output)
        configured, carried = self.program.taken_back(printed), printed.ops[-1].attribute(_CARRIER)
        assert carried is not None
        return [
            Delivery(
                configured[before.name],
                [
                    judge(choice, spelt.value, before, configured[before.name])
                    for choice, spelt in zip(attempt.choices, spellings.value)
                ],
            )
            for attempt, before, spellings in zip(attempts, given, carried.value)
        ]

    def _annotated(self, attempt: _Attempt) -> Executable:
        text = views.annotated(attempt.view, _placed(attempt.choices))
        if not attempt.is_late:
            return text
        return views.for_configuring(text, views.kernels_in(self.own[text.name]))

    def _can_go_in_place(self, attempt: _Attempt) -> bool:
        """IREE must verify a whole config and fetch a kernel. A kernel relies on its tiles."""
        keys = {key for choice in attempt.choices for key in choice.settings}
        if COMPILATION in keys or KERNEL_FILE in keys:
            return False
        return KERNEL in keys or not kernel_in(self.own[attempt.view.name].op)

    def _in_place(self, name: str, choices: Sequence[Choice]) -> Delivery:
        own = self.own[name]
        changed = views.annotated(own, _placed(choices))
        verdicts = [judge(choice, choice.settings, own, changed) for choice in choices]
        return self._unless_unread(Delivery(changed, verdicts))

    def _unless_unread(self, delivery: Delivery) -> Delivery:
        """IREE acts on a whole config and on a veto. Of anything else, only the code can tell."""
        settings = [verdict.choice.settings for verdict in delivery.verdicts]
        own = self.own[delivery.executable.name]
        if not delivery.is_kept:
            return delivery
        trials = {
            key: without(key, delivery.executable) for one in settings for key in doubtful_keys(one)
        }
        if not any(is_surely_read(one, own) for one in settings):
            trials[", ".join(dict.fromkeys(key for one in settings for key in one))] = own
        ours = self._machine_code(delivery.executable) if trials else None
        for keys, other in trials.items():
            if ours is not None and ours == self._machine_code(other):
                return delivery.with_detail(f"IREE's code is the same without {keys}", Fate.DROPPED)
        return delivery

    def _machine_code(self, configured: Executable) -> list[str] | None:
        translated = self.translate(configured)
        return None if translated.status else _MACHINE_CODE.findall(translated.output)

    def translate(self, configured: Executable) -> Finished:
        """Compiles one executable by itself, to machine code."""
        return self.iree.lower(self.program.only([configured]), CONFIGURATIONS, "hal")

    def blamed(self, deliveries: Mapping[str, Delivery]) -> dict[str, Delivery]:
        """With `failed` for those that IREE cannot translate."""
        checked = dict(deliveries)
        for name, delivery in deliveries.items():
            is_untried = all(verdict.fate is not Fate.FAILED for verdict in delivery.verdicts)
            if is_untried and (translated := self.translate(delivery.executable)).status != 0:
                for reason in reasons(translated):
                    checked[name] = checked[name].with_detail(reason, Fate.FAILED)
        return checked


def _placed(choices: Sequence[Choice]) -> Iterator[tuple[int, Settings]]:
    return ((choice.place, choice.settings) for choice in choices)


def _carrier(attempts: Sequence[_Attempt]) -> str:
    lists = (
        ", ".join(f"{{{entries_text(choice.settings)}}}" for choice in attempt.choices)
        for attempt in attempts
    )
    return f"module attributes {{{_CARRIER} = [[{'], ['.join(lists)}]]}} {{}}"


def _has_a_dynamic_size(choice: Choice) -> bool:
    return any(None in ((value.type and value.type.shape) or ()) for value in choice.op.operands)


def _with_losers(delivery: Delivery, wish: Wish) -> Delivery:
    """A choice of the view that was not taken has lost to a rival, or else must be told as lost."""
    taken = [verdict.choice for verdict in delivery.verdicts]
    names = {choice.rule.name for choice in taken}
    verdicts = list(delivery.verdicts)
    for other in (*wish.early, *wish.late):
        if other.rule.name in names:
            continue
        names.add(other.rule.name)
        if not (other.decides and any(choice.decides for choice in taken)):
            why = (
                f"it sees the dispatch at another stage than {taken[0].rule.name}, which goes first"
            )
            verdicts.append(Verdict(other, Fate.DROPPED, (why,)))
        elif not delivery.is_kept and other.rank < max(choice.rank for choice in taken):
            rival = f"{other.rule.name} takes this dispatch too, but has a lower priority"
            verdicts[0] = evolve(verdicts[0], details=(*verdicts[0].details, rival))
    return evolve(delivery, verdicts=verdicts)
