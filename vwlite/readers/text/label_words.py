"""Finding the words of the labels in lines, before a parser can be built that knows them."""

import json
import os
import re

from vwlite.core.errors import DataError
from vwlite.registry.readers import ReaderSpec


def distinct_labels(text: bytes, spec: ReaderSpec) -> list[str]:
    """Return them in order of first appearance. The text must be whole lines."""
    found = re.findall(spec.label_pattern, b"\n" + text.removeprefix(b"\xef\xbb\xbf"))
    words = list(map(os.fsdecode, dict.fromkeys(found)))
    if spec.has_records:
        words = list(map(_unescaped, words))
    for word in (word for word in words if "\N{NO-BREAK SPACE}" in word):
        raise DataError(f"the label {word[:60]!r} has a no-break space; use an ordinary one")
    return words


def _unescaped(word: str) -> str:
    try:
        text: str = json.loads(f'"{word}"')
        return text.encode().decode()  # which refuses half of a surrogate pair
    except ValueError:  # the parser will say what is wrong, and where
        return word
