"""`labile lessons` and `labile collect`."""

import argparse
from pathlib import Path
from typing import Any

from labile.cli import options


def _lessons(arguments: argparse.Namespace) -> None:
    from labile.teaching.validate import rehearse_all

    for line in rehearse_all(arguments.lessons):
        print(line)


def _collect(arguments: argparse.Namespace) -> None:
    from labile.reports.hand_ins import collect

    print(collect(arguments.reports, arguments.out, arguments.lessons, options.data_dir(arguments)))


def add(commands: Any) -> None:
    lessons = commands.add_parser("lessons", help="check lessons, by playing their solutions")
    lessons.set_defaults(command=_lessons)
    lessons.add_argument(
        "lessons", type=Path, nargs="?", metavar="FILE|FOLDER", help="default: Labile's own"
    )
    collect = commands.add_parser("collect", help="put a class's hand-ins into one CSV")
    collect.set_defaults(command=_collect)
    collect.add_argument("reports", type=Path, nargs="+", metavar="FOLDER|FILE|ZIP")
    collect.add_argument("--out", type=Path, default=Path("answers.csv"), metavar="FILE")
    collect.add_argument("--lessons", type=Path, metavar="FOLDER", help="as given to serve")
    collect.add_argument("--data-dir", type=Path, metavar="D", help="as given to serve")
