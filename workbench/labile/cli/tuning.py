"""`labile sweep`, `sensitivity`, `survival` and `power`."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from labile.api import experiments
from labile.cli import options
from labile.experiments.catalogue import catalogue
from labile.experiments.protocol import Protocol
from labile.reports import tuning as words
from labile.tuning import power, sensitivities, survivals, sweeps
from labile.tuning.contrast import Contrast, contrast
from labile.tuning.sweeps import Grid
from labile_core.errors import LabileError

_RANGE = "NAME[=FROM:TO[:COUNT][:log]] or NAME=A,B,C"


def _varied(text: str) -> tuple[str, str | None]:
    name, equals, values = text.partition("=")
    return name, values if equals else None


def _chosen(arguments: argparse.Namespace) -> tuple[Protocol, Contrast]:
    protocol = options.protocol(arguments)
    return protocol, contrast(protocol, arguments.group, arguments.against, arguments.test)


def _sweep(arguments: argparse.Namespace) -> None:
    protocol, result = _chosen(arguments)
    vary = dict(arguments.vary)
    if len(vary) < len(arguments.vary):
        raise LabileError("The same thing is varied twice.")
    grid, out = Grid(protocol, vary), arguments.out
    try:
        with options.progress(grid.cells, "cells") as bar:
            experiments.finish(
                grid, options.workers(arguments), out, lambda done: bar.update(done - bar.n)
            )
    except KeyboardInterrupt:
        if out:
            kept = f"{grid.cells_done:,} cells are kept in {sweeps.draft_of(out)}."
            print(f"{kept} The same command goes on from there.", file=sys.stderr)
        raise
    print(options.headed(arguments, words.sweep(grid, result)))
    if out:
        print(f"\nWrote {out}")


def _sensitivity(arguments: argparse.Namespace) -> None:
    protocol, result = _chosen(arguments)
    with options.percent() as progress:
        found = sensitivities.influences(
            protocol, result, options.workers(arguments), names=arguments.parameter,
            spread=arguments.spread, samples=arguments.samples, progress=progress,
        )  # fmt: skip
    as_json = json.dumps([options.labelled(arguments, asdict(each)) for each in found], indent=2)
    report = options.headed(arguments, words.sensitivity(found, result))
    print(as_json if arguments.json else report)


def _survival(arguments: argparse.Namespace) -> None:
    values, found = survivals.checked(options.values(arguments)), []
    axis = survivals.tried(arguments.vary[0], arguments.vary[1], values)
    with options.progress(len(catalogue()), "findings") as bar:
        for each in survivals.survivals(axis, values, options.workers(arguments), arguments.seed):
            found.append(each)
            bar.update()
    found = survivals.in_order(found)
    as_json = json.dumps([options.labelled(arguments, asdict(each)) for each in found], indent=2)
    report = options.headed(arguments, words.survival(axis.label, found))
    print(as_json if arguments.json else report)


def _power(arguments: argparse.Namespace) -> None:
    protocol, result = _chosen(arguments)
    found = power.needed(protocol, result, target=arguments.target, alpha=arguments.alpha)
    as_json = json.dumps(options.labelled(arguments, asdict(found)), indent=2)
    report = options.headed(arguments, words.power(found, result, arguments.target))
    print(as_json if arguments.json else report)


def add(commands: Any) -> None:
    def command(name: str, about: str, handler: Any) -> Any:
        parser = commands.add_parser(name, help=about)
        parser.set_defaults(command=handler)
        options.add_model(parser)
        return parser

    sweep = command("sweep", "run a protocol over one or two ranges", _sweep)
    sweep.add_argument(
        "--vary", type=_varied, action="append", required=True, metavar="NAME", help=_RANGE
    )
    sweep.add_argument("--out", type=Path, metavar="FILE", help="a CSV; a break can be resumed")
    sensitivity = command("sensitivity", "rank the parameters that decide a result", _sensitivity)
    sensitivity.add_argument("--parameter", action="append", metavar="NAME", help="default: all")
    sensitivity.add_argument("--spread", default=sensitivities.USUAL_SPREAD, help="default 0.3")
    sensitivity.add_argument("--samples", default=sensitivities.USUAL_SAMPLES, metavar="N")
    survival = command(
        "survival", "find where in a parameter's range each finding holds", _survival
    )
    survival.add_argument("vary", type=_varied, metavar="NAME", help=_RANGE)
    needed = command("power", "find how many subjects a design needs", _power)
    needed.add_argument("--target", type=float, default=0.8, help="default 0.8")
    needed.add_argument("--alpha", type=float, default=0.05, help="default 0.05")
    for each in (sweep, sensitivity, needed):
        options.add_protocol(each)
        for side in ("group", "against", "test"):
            each.add_argument(
                f"--{side}", metavar="NAME", help="of the result; default: the protocol's"
            )
    for each in (sweep, sensitivity, survival):
        options.add_workers(each)
    for each in (sensitivity, survival, needed):
        each.add_argument("--json", action="store_true")
