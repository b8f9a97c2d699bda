"""Write docs/flags.md from the declarations of the options."""

from collections.abc import Iterator
from pathlib import Path

from vwlite.cli.help import description, sections, shown_default, usage

PAGE = Path(__file__).resolve().parent.parent / "docs" / "flags.md"
OPENING = """\
# Flags

<!-- Generated from vwlite/options/config.py by scripts/make_flag_reference.py. -->

`vwlite [OPTIONS] [FILE ...]`. `--help` prints this list, and `--version` the version and the vector
instructions in use. `-b24` and `--l1=0.1` work too. A flag marked ... may be repeated. The kind
says whether a model stores the option; see [Models](model-format.md).

To have the Tab key complete flags, put `eval "$(vwlite --completion bash)"` in `~/.bashrc`, or the
same with `zsh` in `~/.zshrc`. For fish, put `vwlite --completion fish | source` in `config.fish`.

On x86-64, `VWLITE_SIMD=off` in the environment forces the portable code path, and `avx2` rules out
AVX-512. Temporary files go to `TMPDIR`.
"""


def lines() -> Iterator[str]:
    yield OPENING
    for title, options in sections().items():
        yield f"## {title}\n\n| Flag | Meaning | Default | Kind |\n|---|---|---|---|"
        for option in options:
            flag = f"`{usage(option)}`" + " ..." * option.repeats
            cells = (flag, description(option), shown_default(option), option.kind)
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        yield ""


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines()))
