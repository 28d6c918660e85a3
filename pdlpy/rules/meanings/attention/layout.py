"""Attention's layout: query, key, value and result, as in "bhmd,bhsd,bhsn->bhmn"."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pdlpy.rules.meanings.nest import Nest, OperandDim, count_off

# By whether query, key, value and result have the loop. IREE lets a batch loop be broadcast.
_ROLE_OF = {
    **dict.fromkeys(("1111", "1011", "1101", "0111", "0101"), "batch"),
    "1001": "m",
    "0011": "n",
    "1100": "k1",
    "0110": "k2",
}
_KEY = 1


class AttentionLayout(Nest):
    """k1 is the size of a head, and k2 the length of the keys."""

    ROLES = ("batch", "m", "n", "k1", "k2")
    PARTS = ("query", "key", "value", "result")
    EXAMPLE = "bhmd,bhsd,bhsn->bhmn"

    def role(self, loop: int) -> str | None:
        return _ROLE_OF.get(self.standing_in(loop))

    @property
    def problem(self) -> str | None:
        if all(map(self.role, self.loops)):
            return None
        return (
            "a letter that the result has stands in an input too; one that it lacks stands in the"
            " key, and in either the query or the value"
        )

    @property
    def slip(self) -> str | None:
        if self.loops_of("k1") and self.loops_of("k2"):
            return None
        return (
            "the head size and the length of the keys each need a letter that the result lacks,"
            f' as d and s are in "{self.EXAMPLE}"'
        )

    def places(self, loop: int) -> list[OperandDim]:
        """IREE asks the value before the key."""
        return sorted(super().places(loop), key=lambda place: place.operand in (_KEY, 3))

    @property
    def products(self) -> list[Sequence[int]]:
        """The query times the key, and those scores times the value."""
        return [[n for n in self.loops if self.role(n) != other] for other in ("n", "k1")]

    @property
    def may_regroup(self) -> bool:
        """Several heads of the query may share one of the key's."""
        return len(self.loops_of("m")) > 1

    @property
    def own_letters(self) -> Mapping[int, str]:
        batch = self.loops_of("batch")
        chosen = dict(zip(batch[::-1], "hb" if batch[1:] else "b"))
        for role, letters in ("m", "mg"), ("n", "n"), ("k1", "d"), ("k2", "s"):
            chosen |= zip(self.loops_of(role)[::-1], letters)
        return chosen

    @classmethod
    def with_counts(cls, counts: Mapping[str, int]) -> Iterator[AttentionLayout]:
        b, m, n, d, s = count_off(counts.get(role, 1 + (role == "batch")) for role in cls.ROLES)
        yield cls.in_usual_order(b + m + d, b + s + d, b + s + n, b + m + n)
