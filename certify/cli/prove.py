"""`certify prove`: prove or refute one claim."""

import argparse

from certify.cli import options
from certify.cli.output import say, say_json
from certify.provers.claims import api

_STATUS = {"proved": 0, "refuted": 1, "unknown": 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("claim", help='such as "log(1 + x) <= x", or the same in LaTeX')
    add(
        "--assume",
        action="append",
        default=[],
        metavar="H",
        help="an assumption, or several with commas; may be repeated",
    )
    add("--int", action="append", default=[], metavar="n,k", help="the variables that are integers")
    add("--let", action="append", default=[], metavar='"x = e"', help="name a term or a function; may be repeated")
    add("--latex", action="store_true", help=r"read every formula as LaTeX, not only those with \ $ { or }")
    goal = parser.add_mutually_exclusive_group().add_argument
    goal("--best", metavar="C", help="find the best value of this constant: one proved, one refuted")
    goal("--from", dest="start", metavar="n", help="find the least integer from which the claim holds")
    add("--tolerance", default=api.TOLERANCE, metavar="EPS", help="for --best: the widest gap (default %(default)s)")
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"then answer unknown (default {api.TIMEOUT:g}; {api.SEARCH_TIMEOUT:g} with --best or --from)",
    )
    add("--out", metavar="FILE", help="write the certificate of the proof or of the refutation")
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    result = api.prove(
        arguments.claim,
        arguments.assume,
        ints=arguments.int,
        let=arguments.let,
        latex=arguments.latex,
        best=arguments.best,
        start=arguments.start,
        tolerance=arguments.tolerance,
        timeout=arguments.timeout,
        out=arguments.out,
    )
    if arguments.json:
        say_json(result.to_json())
    else:
        say(str(result))
    return _STATUS[result.verdict]
