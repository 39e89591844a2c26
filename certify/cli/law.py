"""`certify law`: the exact history law of a finite instance."""

import argparse
from pathlib import Path

from certify.cli.output import progress, say, say_json, warn
from certify.errors import InputError
from certify.files import require_folder
from certify.laws.api import law
from certify.laws.budget import DEFAULT_STATES
from certify.laws.instance import ENVIRONMENTS, POLICIES
from certify.laws.reals import Undecided


def _positive(text: str) -> int:
    try:
        if (number := int(float(text))) > 0:
            return number
    except (ValueError, OverflowError):
        pass
    raise argparse.ArgumentTypeError("expected a positive number, such as 50000000 or 5e7")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "instance", type=Path, metavar="INSTANCE.toml", help="holds a horizon, an [environment] and a [policy]"
    )
    parser.epilog = f"environments: {', '.join(ENVIRONMENTS)}. policies: {', '.join(POLICIES)}. {parser.epilog}"
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON document")
    form.add_argument("--csv", action="store_true", help="print the histories as CSV; implies --histories")
    parser.add_argument("--histories", action="store_true", help="list every history with its probability")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the regret's law and growth: .svg, .png or .pdf"
    )
    parser.add_argument("--worst-case", action="store_true", help="enclose the largest regret over two Bernoulli arms")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="write a law certificate, which `certify check` accepts"
    )
    parser.add_argument(
        "--max-states",
        type=_positive,
        default=DEFAULT_STATES,
        metavar="N",
        help=f"the budget of states for one pass over the rounds (default {DEFAULT_STATES:,})",
    )


def run(arguments: argparse.Namespace) -> int:
    for target in (arguments.out, arguments.plot):
        if target and target.exists() and arguments.instance.exists() and target.samefile(arguments.instance):
            raise InputError("this is the instance itself; name another file to write", str(target))
    if arguments.plot:
        from certify.laws import plot

        plot.format_of(arguments.plot)
        require_folder(arguments.plot)
    try:
        with progress("enumerating") as advance:
            result = law(
                arguments.instance,
                histories=arguments.histories or arguments.csv,
                curves=bool(arguments.plot),
                worst_case=arguments.worst_case,
                max_states=arguments.max_states,
                progress=advance,
                out=arguments.out,
            )
    except Undecided as error:
        warn(f"undecided: {error}")
        if arguments.json:
            say_json({"undecided": str(error)})
        return 3
    if arguments.plot:
        plot.save_plot(result, arguments.plot)
    if arguments.json:
        say_json(result.to_json())
    elif result.histories is None:
        say(str(result))
    else:
        from certify.laws.histories import as_csv, as_table

        say(as_csv(result.histories) if arguments.csv else f"{result}\n\n{as_table(result.histories)}")
    return 0
