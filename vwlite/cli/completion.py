"""--completion: scripts with which a shell completes the flags, and the values that are listed."""

from collections.abc import Iterator
from shlex import quote

from vwlite.core.errors import UsageError
from vwlite.options.arguments import ABOUT, flags_of
from vwlite.options.config import OPTIONS

_FLAGS = {flag: option for option in OPTIONS.values() for flag in flags_of(option)}
_CHOICES = {flag: " ".join(each.choices).strip() for flag, each in _FLAGS.items() if each.choices}


def completion_script(shell: str) -> str:
    if shell not in _SHELLS:
        raise UsageError(f"--completion must be one of {', '.join(_SHELLS)}, not {shell!r}")
    return "".join(f"{line}\n" for line in _SHELLS[shell]())


def _bash() -> Iterator[str]:
    flags = " ".join([*_FLAGS, *(f"--{name}" for name in ABOUT)])
    yield "_vwlite() {"
    yield "    local word=${COMP_WORDS[COMP_CWORD]} choices="
    yield f"    [[ $word == -* ]] && choices={quote(flags)}"
    yield "    case ${COMP_WORDS[COMP_CWORD-1]} in"
    yield from (f"        {flag}) choices={quote(words)} ;;" for flag, words in _CHOICES.items())
    yield "    esac"
    yield '    COMPREPLY=($(compgen -W "$choices" -- "$word"))'
    yield "}"
    yield "complete -o default -F _vwlite vwlite"  # with no reply, files


def _zsh() -> Iterator[str]:
    yield "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }"
    yield "autoload -Uz bashcompinit && bashcompinit"
    yield from _bash()


def _fish() -> Iterator[str]:
    yield from (f"complete -c vwlite -l {name}" for name in ABOUT)
    for flag, option in _FLAGS.items():
        name = f"-l {flag[2:]}" if flag.startswith("--") else f"-s {flag[1:]}"
        values = (
            f" -x -a {quote(_CHOICES[flag])}"
            if flag in _CHOICES
            else " -r" * (option.type is not bool)
        )
        meaning = option.help.replace("\\", "\\\\").replace("'", "\\'")
        yield f"complete -c vwlite {name}{values} -d '{meaning}'"


_SHELLS = {"bash": _bash, "zsh": _zsh, "fish": _fish}
