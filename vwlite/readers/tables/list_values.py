"""A Python list, or any other nested value, as the JSON text of one cell."""

import json
import re
from typing import Any

from vwlite.core.python_lists import in_order, is_list
from vwlite.readers.tables.values import MISSING_TEXTS, text_of

CONTROLS = r"[\x00-\x1f]"
TRUTHS = {"True": "true", "False": "false"}
BARE_VALUE = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]\d+)?|true|false")  # in JSON
_CONTROL = re.compile(CONTROLS)


def item_texts(values: Any) -> list[str] | None:
    """Return the texts of a list's items but the missing ones, or None if it is nested."""
    texts = []
    for item in in_order(values):
        if (text := text_of(item)) is None:
            return None
        if isinstance(item, str | bytes):
            texts.append(text)
        elif text not in MISSING_TEXTS:
            texts.append(TRUTHS.get(text, text).removesuffix(".0"))
    return texts


def list_text(value: Any) -> str | None:
    """Return a list of texts and numbers as a JSON array, or None for any other value."""
    if not is_list(value) or (texts := item_texts(value)) is None:
        return None
    are_numbers = not any(isinstance(item, str | bytes) for item in value)
    if are_numbers and all(map(BARE_VALUE.fullmatch, texts)):
        return f"[{','.join(texts)}]"
    return json_text([_CONTROL.sub(" ", text) for text in texts])


def json_text(value: object) -> str:
    def plain(other: Any) -> object:
        return in_order(other) if is_list(other) else getattr(other, "tolist", other.__str__)()

    text = json.dumps(
        value, default=plain, skipkeys=True, ensure_ascii=False, separators=(",", ":")
    )
    return text.encode(errors="replace").decode()
