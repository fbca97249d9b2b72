"""The commands that only read and write files."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.options import Json, Robot, load

RecordingFile = Annotated[Path, typer.Argument(metavar="FILE", help="A recording.")]


def init(robot: Robot, as_json: Json = False) -> None:
    """Print a commented robot file to start from."""
    text = load(robot).text
    if as_json:
        console.result("", text=text)
    else:
        sys.stdout.write(text)


def report(
    file: RecordingFile,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="The page. [default: beside the recording]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a recording up as one self-contained HTML page."""
    from softcrawl._recording.reader import Recording
    from softcrawl._report.page import write_report

    recording = Recording(file)
    out = out or file.with_suffix(".html")
    write_report(recording, out)
    console.result(f"Wrote {out}.", out=str(out))


def export(
    file: RecordingFile,
    csv: Annotated[Path, typer.Option(metavar="OUT", help="The table to write.")],
    as_json: Json = False,
) -> None:
    """Write a recording's telemetry as a table, a row for each sample."""
    from softcrawl._recording.export import export_csv
    from softcrawl._recording.reader import Recording

    rows = export_csv(Recording(file), csv)
    console.note(f"Wrote {rows:,} samples to {csv}.")
    if as_json:
        console.result("", out=str(csv), rows=rows)


COMMANDS = (init, report, export)
