"""The `softcrawl` command. Commands import what they need when they run, so that it starts fast."""

import os
import signal
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Annotated, NoReturn

import typer

from softcrawl._cli import (
    board,
    console,
    doctor,
    files,
    gauge,
    manual,
    model,
    planning,
    replay,
    run,
    service,
    servos,
)
from softcrawl._errors import InputError, SoftcrawlError
from softcrawl._version import __version__

_INTERRUPTED = 130
# In the order of --help. The simulator's follow, through an entry point.
_COMMANDS: list[Callable[..., None]] = [
    *(run.run, board.build, board.flash),
    *(service.stop, service.clear, service.vent, service.release),
    *(service.zero, service.rewound, service.store),
    *(manual.panel, manual.drive),
    *(files.init, files.report, files.export),
    *planning.COMMANDS,
    *(doctor.doctor, replay.replay, board.sketch, files.wiring, servos.servos, gauge.gauge),
]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"softcrawl {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Flash, drive and simulate soft robots. Start with `softcrawl demo`."""


def make_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback()(_top)
    commands = _COMMANDS.copy()
    for plugin in entry_points(group="softcrawl.commands"):
        commands += plugin.load()
    for command in commands:
        app.command()(command)
    app.add_typer(model.app, name="model")
    return app


def main() -> NoReturn:
    # Either ends a run cleanly, even in a script's background job, where SIGINT starts out ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    arguments = sys.argv[1:]
    if arguments in ([], ["model"]):
        arguments.append("--help")
    console.begin(as_json="--json" in arguments)
    try:
        status = make_app()(arguments, prog_name="softcrawl", standalone_mode=False)
    except SoftcrawlError as error:
        console.fail(str(error), error.fault)
        status = 2 if isinstance(error, InputError) else 1
    except typer.TyperException as error:
        console.fail(error.format_message(), hint="See `softcrawl COMMAND --help`.")
        status = 2
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    if status == _INTERRUPTED:
        console.fail("Interrupted.")
    sys.exit(status or 0)
