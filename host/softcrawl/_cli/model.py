"""`softcrawl model`."""

import logging
from typing import Annotated

import typer

from softcrawl._cli import console
from softcrawl._cli.options import Json, Set, Steps, load
from softcrawl._errors import InputError

app = typer.Typer(help="Evaluate a model, with no firmware.")


@app.command()
def vine(
    steps: Steps,
    robot: Annotated[
        str, typer.Option("--robot", metavar="ROBOT", help="The vine's robot file.")
    ] = "vine",
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """A vine's tip and strap load after some steps."""
    from softcrawl._files.steps import parse_steps
    from softcrawl._files.vine import VineFile
    from softcrawl._robots import vine_plan

    file = load(robot, assignments).file
    if not isinstance(file, VineFile):
        raise InputError(f"{robot}: is no vine. Give a vine's robot file.")
    program = parse_steps(steps, file.verbs())
    vine_plan.check_fits_tube(file, program)
    pairs, model = vine_plan.pairs_of(program), file.model()
    tip = model.shape(pairs)[-1]
    limit_kpa, _ = vine_plan.weakest_point(file, pairs or [0])
    if warning := vine_plan.strap_warning(file, pairs):
        logging.getLogger("softcrawl").warning("%s", warning)
    length_m = len(pairs) * model.module_m
    console.result(
        f"Modules: {len(pairs)} ({length_m:.3f} m).\n"
        f"Tip: {tip}.\n"
        f"Lowest strap limit on the way: {limit_kpa:.1f} kPa gauge.",
        **vars(tip),
        modules=len(pairs),
        length_m=length_m,
        strap_limit_kpa=limit_kpa,
    )
