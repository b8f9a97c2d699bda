"""--help, made from the declarations of the options."""

import click

from vwlite.options.arguments import flags_of
from vwlite.options.config import OPTIONS
from vwlite.options.option import Option

_OPENING = """\
Usage: vwlite [OPTIONS] [FILE ...]

A streaming linear learner with Vowpal Wabbit's command line.

Examples:
  vwlite -d visits.csv --label clicked --auto -f model.bin
  vwlite --ftrl -d train.txt -f model.bin
  vwlite -t -i model.bin -p preds.txt < test.txt
  zcat clicks.vw.gz | vwlite --coin --loss_function logistic -b 22 -q ic -f model.bin

An example is one line:  1 'tag |user age:31 city=oslo |ad sport shoes
"""


def sections() -> dict[str, list[Option]]:
    grouped: dict[str, list[Option]] = {}
    for option in OPTIONS.values():
        grouped.setdefault(option.section, []).append(option)
    return grouped


def usage(option: Option) -> str:
    names = ", ".join(flags_of(option))
    if option.type is bool:
        return names
    by_type = {int: "N", float: "X"}.get(option.type, "TEXT")
    return f"{names} {option.metavar or ('NAME' if option.choices else by_type)}"


def description(option: Option) -> str:
    return option.help + (
        f" One of: {', '.join(filter(None, option.choices))}." if option.choices else ""
    )


def shown_default(option: Option) -> str:
    if option.shown_default or option.type is bool or option.default in (None, "", ()):
        return option.shown_default
    return f"{option.default:g}" if option.type is float else str(option.default)


def help_text() -> str:
    page = click.HelpFormatter(max_width=100)
    page.write(_OPENING)
    for title, options in sections().items():
        with page.section(title):
            page.write_dl([(usage(option), _with_default(option)) for option in options])
    with page.section("About"):
        page.write_dl(
            [
                ("-h, --help", "Show this page."),
                ("--version", "Show the version and vector path."),
                (
                    "--completion SHELL",
                    "Print a script that completes flags, for bash, zsh or fish.",
                ),
            ]
        )
    return page.getvalue()


def _with_default(option: Option) -> str:
    default = shown_default(option)
    return description(option) + (f"  [default: {default}]" if default else "")
