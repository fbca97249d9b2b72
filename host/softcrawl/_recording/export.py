"""A recording's telemetry as a table."""

import csv
from pathlib import Path

from softcrawl._outputs import replacing
from softcrawl._recording.reader import Recording


def export_csv(recording: Recording, out: Path) -> int:
    """Write a row for each sample, and return how many."""
    rows = 0
    with replacing(out) as file:
        table = csv.writer(file)
        for topic, fields in recording.messages():
            if topic == "state":
                if rows == 0:
                    table.writerow(map(_cell, fields))
                table.writerow(map(_cell, fields.values()))
                rows += 1
    return rows


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value  # or a spreadsheet would run it as a formula
    return int(value) if isinstance(value, bool) else value
