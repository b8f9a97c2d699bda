"""VW's command line, split into options. Their values are checked by `resolve_config`.

The syntax is GNU getopt's, without abbreviations, which a new option could break. It is split here
because click and getopt are both slow to import.
"""

from collections.abc import Iterator, Sequence

from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.options.config import OPTIONS
from vwlite.options.option import Kind, Option
from vwlite.options.resolve import unknown_option


def flags_of(option: Option) -> dict[str, bool | None]:
    """Return an option's flags, each with the value that it sets, or None if it takes one."""
    names = [f"-{option.short}", option.flag] if option.short else [option.flag]
    flags: dict[str, bool | None] = dict.fromkeys(names, True if option.type is bool else None)
    if option.type is bool and option.kind == Kind.TUNABLE:
        flags[f"--no_{option.name}"] = False
    return flags


_FLAGS = {
    flag: (name, value) for name, each in OPTIONS.items() for flag, value in flags_of(each).items()
} | {"-h": ("help", True), "--help": ("help", True), "--version": ("version", True)}
_FLAGS["--completion"] = ("completion", None)
ABOUT = ("help", "version", "completion")  # these are no options of a run


def parse_arguments(arguments: Sequence[str]) -> dict[str, Any]:
    """Return the options by their long names. Those of ABOUT may be among them."""
    found: dict[str, Any] = {}
    bare: list[str] = []
    words, name = iter(arguments), ""
    for word in words:
        if word == "--":
            bare += words
        elif word == "-" or not word.startswith("-"):
            # A shell makes `-d a.csv b.csv` of `-d *.csv`.
            (found["data"] if name == "data" else bare).append(word)
        else:
            for flag, attached in _flags_in(word):
                name, switched = _FLAGS[flag]
                if switched is not None:
                    found[name] = switched
                elif (text := next(words, None) if attached is None else attached) is None:
                    raise UsageError(f"{flag} requires an argument")
                else:
                    found.setdefault(name, []).append(text)
    given = {name: _single(name, value) for name, value in found.items()}
    if bare and "data" in given:
        raise UsageError(
            f"{bare[0]!r} stands alone although -d is given; "
            "give every file with -d, or every file without it"
        )
    return given | {"data": bare} if bare else given


def _flags_in(word: str) -> Iterator[tuple[str, str | None]]:
    """Yield the flags of a word such as `--l1=0.1` or `-tb24`, each with any value attached."""
    if word.startswith("--"):
        flag, equals, text = word.partition("=")
        if flag not in _FLAGS:
            raise unknown_option(flag[2:])
        if equals and _FLAGS[flag][1] is not None:
            raise UsageError(f"{flag} takes no argument")
        yield flag, text if equals else None
        return
    for end, letter in enumerate(word[1:], 2):
        if (flag := f"-{letter}") not in _FLAGS:
            raise UsageError(f"there is no option {flag}; see --help")
        if _FLAGS[flag][1] is None:
            yield flag, word[end:] or None
            return
        yield flag, None


def _single(name: str, value: Any) -> Any:
    if not isinstance(value, list) or (name in OPTIONS and OPTIONS[name].repeats):
        return value
    if len(set(value)) > 1:
        raise UsageError(f"--{name} is given twice, as {value[0]!r} and {value[-1]!r}")
    return value[0]
