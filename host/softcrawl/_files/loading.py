"""From a preset's name or a file's path, and any overrides, to a checked robot file."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from softcrawl._errors import InputError, shown, suggest
from softcrawl._files.crawler import CrawlerFile
from softcrawl._files.rig import RigFile
from softcrawl._files.sections import FORMAT, Problem, RobotFile, Section, Table
from softcrawl._files.text import read_text
from softcrawl._files.vine import VineFile
from softcrawl._files.worm import WormFile

KINDS: dict[str, type[RobotFile]] = {
    "vine": VineFile,
    "crawler": CrawlerFile,
    "rig": RigFile,
    "worm": WormFile,
}

MAX_LINE_CHARACTERS = 2000
MAX_DEPTH = 8
_MAX_PROBLEMS_SHOWN = 8
_TOML_SLIPS = [  # the first that fits the line gives the remedy
    (r"^[^#]*[\u201c\u201d\u201e\u2018\u2019]", 'Use straight "quotes".'),
    (r"^[^#\[]*=\s*[-+]?\d+,\d", "Use a decimal point, and no mark between thousands."),
    (r"^[^#]*=\s*(True|TRUE|False|FALSE)\b", "Write true or false in lower case."),
    (r"^[^#]*=\s*[-+]?[\d.]+\s*[a-df-wzA-Z%°]", "Leave the unit out: the key's name gives it."),
    (r"^[^#\"']*;", "Give each key a line. Commas go between values, and # before a comment."),
    (r"^[^#=\[\]]*(#|$)", "Start a title or a comment with #, and write a key as key = value."),
    (r"", 'Write each line as key = value, once, with text in "quotes" and each bracket closed.'),
]
_PRESETS = Path(__file__).parent / "presets"


@dataclass(frozen=True)
class Loaded:
    source: str  # as the user gave it
    text: str
    file: RobotFile

    @property
    def argument(self) -> str:
        """The source as it is typed in a command."""
        return quoted(self.source)


def quoted(argument: str) -> str:
    if os.name == "nt":
        return f'"{argument}"' if " " in argument else argument
    return shlex.quote(argument)


def load_robot(robot: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None) -> Loaded:
    source = os.fspath(robot)
    presets = sorted(path.stem for path in _PRESETS.glob("*.toml"))
    if source.lower() in presets:
        text = read_text(_PRESETS / f"{source.lower()}.toml")
    elif os.path.exists(source) or source.lower().endswith(".toml") or os.sep in source:
        text = read_text(Path(source))
    else:
        raise InputError(
            f"{shown(source)} is neither a preset nor a robot file. {suggest(source, presets)}"
        )
    return load_text(text, source, overrides)


def load_text(text: str, source: str, overrides: Mapping[str, Any] | None = None) -> Loaded:
    changes = nested(overrides or {})
    named = source + (" with overrides" if changes else "")
    return Loaded(source, text, check_table(_parse(text, source), named, changes))


def nested(overrides: Mapping[str, Any]) -> Table:
    """Dotted keys as tables."""
    changes: Table = {}
    for key, value in overrides.items():
        for part in reversed(key.split(".", MAX_DEPTH + 1)):
            value = {part.strip(): value}
        changes = _merged(changes, _lower_keys(value, "override"))
    return changes


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` texts. A value is TOML, or else a bare word."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not (key.strip() and equals) or len(assignment) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"--set {shown(assignment)}: write KEY=VALUE, as in pressure.high_kpa=12.5, "
                f"in up to {MAX_LINE_CHARACTERS:,} characters."
            )
        try:
            overrides[key] = tomllib.loads(f"value = {value}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            overrides[key] = value.strip()
    return overrides


def check_table(table: Table, source: str, overrides: Table | None = None) -> RobotFile:
    """Fill in the preset's values for missing keys, and check the whole."""
    kind = str(table.get("robot", "")).lower()
    if kind not in KINDS:
        cause = f"{shown(table['robot'])} is no kind of robot" if "robot" in table else "is missing"
        raise InputError(
            f'{source}: robot: {cause}. The file starts with a line such as robot = "vine". '
            + suggest(kind, KINDS)
        )
    number = (table | (overrides or {})).get("format")
    if type(number) is int and number != FORMAT:
        raise InputError(
            f"{source}: format: this softcrawl reads format {FORMAT}, not "
            f"{shown(number)}. Upgrade softcrawl, or correct the number."
        )
    preset = _parse(read_text(_PRESETS / f"{KINDS[kind].default_preset or kind}.toml"), kind)
    whole = _merged(_merged(KINDS[kind].defaults(preset, table), table), overrides or {})
    try:
        file = KINDS[kind].model_validate(whole | {"robot": kind})
        problems = list(file.problems())
    except ValidationError as error:
        problems = [_explain(KINDS[kind], details) for details in error.errors()[:100]]
    if problems:
        lines = [f"{source}: {key}: {text}" for key, text in dict.fromkeys(problems)]
        raise InputError("\n".join(lines[:_MAX_PROBLEMS_SHOWN]))
    return file


def _parse(text: str, source: str) -> Table:
    for number, line in enumerate(text.split("\n"), 1):
        # Both would cost the parser time that grows with their square.
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{source}, line {number}: is over {MAX_LINE_CHARACTERS:,} characters. Shorten it."
            )
        if line.partition("#")[0].partition("=")[0].count(".") > 100:
            raise _too_deep(f"{source}, line {number}")
    try:
        return _lower_keys(tomllib.loads(text), source)
    except RecursionError:
        raise _too_deep(source) from None
    except tomllib.TOMLDecodeError as error:
        raise _not_toml(text, source, error) from None


def _not_toml(text: str, source: str, error: tomllib.TOMLDecodeError) -> InputError:
    lines = text.split("\n")
    place = re.search(r"at line (\d+), column \d+\)$", str(error))
    number = int(place[1]) if place else len(text.rstrip().split("\n"))
    line = lines[number - 1].strip()
    remedy = next(said for pattern, said in _TOML_SLIPS if re.search(pattern, line))
    return InputError(
        f"{source}, line {number}: {shown(line)} is not valid TOML: {error}. {remedy}"
    )


def _too_deep(source: str) -> InputError:
    return InputError(f"{source}: is nested more than {MAX_DEPTH} deep. Is it the right file?")


def _lower_keys(table: Table, source: str, depth: int = 0) -> Table:
    if depth > MAX_DEPTH:
        raise _too_deep(source)
    lowered = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise InputError(f"{source}: {shown(key)} is given twice, in different case. Keep one.")
        lowered[key.lower()] = (
            _lower_keys(value, source, depth + 1) if type(value) is dict else value
        )
    return lowered


def _merged(base: Table, changes: Table) -> Table:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def _explain(root: type[Section], details: ErrorDetails) -> Problem:
    section, path, parts = root, [], [str(part) for part in details["loc"]]
    while True:
        key = parts.pop(0)
        path.append(key)
        inner, named = section.inner(key) if key in section.model_fields else (None, False)
        if named and parts:
            path.append(parts.pop(0))
        if inner is None or not parts:
            break
        section = inner
    dotted = ".".join(p if re.fullmatch(r"[\w-]{1,60}", p) else shown(p) for p in path)
    if details["type"] == "extra_forbidden":
        return Problem(dotted, f"is not a known key. {suggest(key, section.model_fields)}")
    if details["type"] == "missing":
        return Problem(dotted, f"is missing. Give {section.allowed(key)}.")
    reason = str(details.get("ctx", {}).get("error", "")) or "is not allowed"
    if isinstance(details["input"], str) and details["type"] in ("float_type", "int_type"):
        reason = "is text, in quotes or with a unit"
    return Problem(dotted, f"{shown(details['input'])} {reason}. Give {section.allowed(key)}.")
