import pytest

from tests.fast_path import text_parser
from tests.reference.text import decode_rows, features
from vwlite.core.buffer import Buffer
from vwlite.readers.codec import decode, encode
from vwlite.readers.fingerprint import fingerprint


def parse(lines):
    return text_parser().parse(Buffer(b"\n".join(lines)))


@pytest.mark.parametrize("columns", [1, 8, 13])
def test_hashes_that_repeat_the_row_before_are_left_out(columns):
    def line(row, name):
        numbers = "".join(f" {name}{column}:{row + 2}" for column in range(columns))
        return f"1 |c{' word' * (row % 5 + 1)} |n{numbers}".encode()

    lines = [line(row, "xy"[row // 10]) for row in range(20)]
    batch, unlike = parse(lines), parse([line(row, "xy"[row % 2]) for row in range(20)])
    assert len(encode(unlike)) - len(encode(batch)) == 18 * 4 * columns
    expected = [features(line, 0, False) for line in lines]
    assert [row["features"] for row in decode_rows(encode(batch))] == expected
    assert fingerprint(decode(encode(batch)), 0, 20, 0) == fingerprint(batch, 0, 20, 0)


@pytest.mark.parametrize(("head", "values"), [(0, 8), (2, 8), (3, 8), (1, 7)])
def test_a_span_that_cannot_repeat_the_row_before_is_refused(head, values):
    encoded = bytes(encode(parse([b"1 | a:2 b:3"] * 2)))
    assert encoded[-9] == 1
    with pytest.raises(ValueError, match="malformed"):
        decode(Buffer(encoded[:-9] + bytes([head]) + encoded[-values:]))
