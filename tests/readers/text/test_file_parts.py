"""A block of a file is read in parts, and gives the rows that it would if read whole."""

import gzip
import os
import random
from pathlib import Path

import pytest

from tests.fast_path import plain_text, text_parser
from vwlite.core.buffer import Buffer
from vwlite.options.resolve import resolve_config
from vwlite.readers.codec import encode
from vwlite.readers.text.line_blocks import LineReader
from vwlite.registry.readers import VW_TEXT

PARSER = text_parser()
LONG_LINE = b"1 |" + b" word:0.25" * 70_000 + b"\n"  # several parts long


@pytest.fixture
def descriptor():
    with open("d", "w+b") as file:
        yield file.fileno()


@pytest.mark.parametrize("end", [b"", b"1 | no line end", LONG_LINE[:-1], b"\n\nbad\n"], ids=len)
@pytest.mark.parametrize("start", [b"", LONG_LINE], ids=len)
def test_the_rows_are_those_of_the_whole_block(start, end, descriptor):
    rng = random.Random(len(start + end))
    text = start + plain_text(rng, 1500) + LONG_LINE + plain_text(rng, 1500) + end
    os.write(descriptor, b"before\n" + text + b"after")
    parts, whole = PARSER.parse_file(descriptor, 7, 7 + len(text)), PARSER.parse(Buffer(text))
    assert bytes(encode(parts)) == bytes(encode(whole))
    assert (parts.line_count, parts.byte_count) == (whole.line_count, whole.byte_count)


def test_a_file_that_ends_too_soon_is_an_error(descriptor):
    os.write(descriptor, LONG_LINE)
    with pytest.raises(EOFError):
        PARSER.parse_file(descriptor, 0, len(LONG_LINE) + 1)


@pytest.mark.parametrize("name", ["d", "d.gz"])
@pytest.mark.parametrize(("word", "most_bytes"), [("w", 520 << 10), ("word" * 9, 2100 << 10)])
def test_blocks_of_short_words_are_smaller(word, most_bytes, name):
    line = f"1 |{f' {word}' * 20}\n".encode()
    text = line * ((6 << 20) // len(line))
    Path(name).write_bytes(gzip.compress(text, 1) if name.endswith("gz") else text)
    reader = LineReader(resolve_config({}), [name], VW_TEXT)
    largest = max(len(block.load()) for block in reader.blocks()) * len(line)
    assert most_bytes / 2 < largest < most_bytes
