"""Set each student a different problem, as a notebook and on paper, with worked keys.

Topics:
  gain      information gain and ID3        missing   fractional rows
  cut       a numeric cut                   costs     a loss matrix and the price of tests
  pruning   pessimistic pruning             alpha     weakest links
  all       one problem on each

To add a late student, put the name on the list and run the same command again.
"""

import argparse
from pathlib import Path

from dtlearn.cli._reading import FORMAT, PLACE, add_layout_arguments, chosen, typed, with_flags

STRONG_SEED = 20  # characters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("topics", metavar="TOPIC", nargs="+", help="one or more of the topics above")
    add("--students", metavar="FILE", type=Path, required=True, help="a name a line, CSV or xlsx")
    add("--out", metavar="DIR", type=Path, required=True, help="where the quiz goes")
    add("--seed", help="a secret of your own (default: a strong one, stored with the keys)")
    add = add_layout_arguments(parser, "list").add_argument
    add("--column", action="append", default=[], help="holds the names; repeat it to join several")


def run(args: argparse.Namespace) -> None:
    from dtlearn.course.quiz import writing
    from dtlearn.course.quiz.class_list import read_class_list
    from dtlearn.course.quiz.topics import topics_named
    from dtlearn.course.quiz_folder import HANDOUTS, KEYS
    from dtlearn.data.options import listed

    topics, out = topics_named(args.topics), args.out
    try:
        options = chosen(args, FORMAT + PLACE)
        names, notes = read_class_list(args.students, columns=args.column, **options)
    except ValueError as error:
        raise ValueError(with_flags(str(error))) from None
    for note in notes:
        print(with_flags(note))
    added, unlisted = writing.make_quiz(topics, names, out, seed=args.seed)
    print(f"A quiz on {', '.join(topics)}. Students: {len(names)} ({listed(names, most=3)}).")
    if len(added) < len(names):
        print(f"New: {listed(added) or 'none'}. The others' files are unchanged.")
    if unlisted:
        print(f"Not on the list, but their files are kept: {listed(unlisted)}.")
    print(f"Hand out     {out / HANDOUTS} (notebooks) or {out / writing.PRINTABLE} (pages)")
    print(f"Or print     {out / writing.CLASS_SHEETS}")
    print(f"Keep secret  {out / KEYS} (the seed and the worked keys)")
    print(f"Mark with    dtlearn grade {typed(out)} SUBMISSIONS --out MARKS")
    if args.seed is not None and len(args.seed) < STRONG_SEED:
        print(
            "A student who guesses this short seed can make every key. For marks that count, "
            "leave out --seed."
        )
