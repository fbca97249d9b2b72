"""STEPS: a list such as `forward 3, left, wait 2`, or `@FILE`."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from softcrawl._errors import InputError, shown, suggest
from softcrawl._files.text import read_text

WAIT = "wait"
MAX_STEPS = 10_000
MAX_COUNT = 10_000
MAX_WAIT_S = 86_400

_NUMBER = re.compile(r"[-+\u2212]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)")
# A bare number is never a step, so this comma is a decimal one. "1,500" could be either.
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)(?!\d{3}(?!\d))")
_WORD = re.compile(r"[^\s,;\"']+")


class Step(NamedTuple):
    verb: str
    amount: float = 1

    def __str__(self) -> str:
        return (
            self.verb if self.amount == 1 and self.verb != WAIT else f"{self.verb} {self.amount:g}"
        )


def parse_steps(steps: str, verbs: Collection[str]) -> list[Step]:
    """Read and check every step, so that a mistake in the last is found before the first runs."""
    from_file = steps.startswith("@")
    source = steps[1:] if from_file else "steps"
    parsed: list[Step] = []
    for number, line in enumerate((read_text(Path(source)) if from_file else steps).split("\n"), 1):
        try:
            parsed += _parse_line(line, [*verbs, WAIT], MAX_STEPS - len(parsed))
        except InputError as error:
            raise InputError(
                f"{source}{f', line {number}' if from_file else ''}: {error}"
            ) from None
    if not parsed:
        raise InputError(f"{source}: there is no step. Give some, as in 'forward 2, left'.")
    return parsed


def check_amount(verb: str, amount: float) -> None:
    """Refuse a count or a time that no robot takes."""
    is_number = hasattr(amount, "__float__") and not isinstance(amount, bool)
    if verb == WAIT:
        if not (is_number and 0 <= amount <= MAX_WAIT_S):
            raise InputError(f"cannot wait {shown(amount)}. Give 0 to {MAX_WAIT_S:,} seconds.")
    elif not (is_number and 1 <= amount <= MAX_COUNT and amount == int(amount)):
        raise InputError(
            f"{verb} cannot take {shown(amount)}. Give a whole number from 1 to {MAX_COUNT:,}."
        )


def _parse_line(line: str, verbs: list[str], room: int) -> list[Step]:
    known = {verb.replace("_", "-"): verb for verb in verbs} | {verb: verb for verb in verbs}
    steps: list[Step] = []
    wants_amount = False
    for word in _WORD.findall(_DECIMAL_COMMA.sub(".", line.partition("#")[0].lower())):
        if len(word) < 40 and _NUMBER.fullmatch(word):
            if not wants_amount:
                raise InputError(
                    f"the number {word} follows no step. Give a step one number, as in 'wait 1.5'."
                )
            amount = float(word.replace("\u2212", "-"))
            steps[-1] = Step(steps[-1].verb, int(amount) if amount.is_integer() else amount)
            check_amount(*steps[-1])
            wants_amount = False
        elif verb := known.get(word) or known.get(word.replace("_", "-")):
            if len(steps) == room:
                raise InputError(f"there are more than {MAX_STEPS:,} steps. Split them into runs.")
            steps.append(Step(verb))
            wants_amount = True
        else:
            raise InputError(f"{shown(word)} is not a step of this robot. {suggest(word, verbs)}")
    return steps
