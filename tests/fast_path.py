"""Text for the VW parser's fast path, and the comparison of that path with the general parser."""

from vwlite.core.buffer import Buffer
from vwlite.options.resolve import resolve_config
from vwlite.readers.codec import encode
from vwlite.readers.settings import ParserSettings
from vwlite.readers.text.parser import TextParser

FIRST_LINE = b"1 | the first bytes of a block are left to the general parser\n"
ALPHABETS = ["0123456789", "0123456789abcdef", "abcxyz_=-./;'é^{~"]
NUMBER_FORMATS = [".0f", ".1f", ".4f", ".9f", "g", ".4g", ".3e", ".7e", ".17g", "+.2f", "08.2f"]
ODD_VALUES = ["0", "-0", "0.0", "nan", "NaN", "red", "a:b", ".5", "5.", "1E3", "1e-50", "-"]


def name(rng):
    size = rng.randint(1, rng.choice([3, 8, 8, 17, 40, 90]))
    return "".join(rng.choices(rng.choice(ALPHABETS), k=size))


def value(rng, number_format):
    if rng.random() < 0.05:
        return rng.choice(ODD_VALUES)
    return format(rng.gauss(1, 1) * 10 ** rng.choice([0, 0, 0, 2, 6, -3]), number_format)


def segment(rng, valued_share, number_format, spaces):
    namespace = rng.choice(["a", "b", "Z", "", "7", "é", "user_profile", "n:2", "scaled:-0.5"])
    features = [
        f"{name(rng)}:{value(rng, number_format)}" if rng.random() < valued_share else name(rng)
        for _ in range(rng.randint(0, rng.choice([1, 4, 30])))
    ]
    return "|" + namespace + "".join(rng.choice(spaces) + feature for feature in features)


def plain_text(rng, lines):
    """Return well-formed lines with no tabs, in one of many styles."""
    style = rng.choice([0, 0.3, 1]), rng.choice(NUMBER_FORMATS), rng.choice([[" "], [" ", "  "]])
    line_end = rng.choice(["\n", "\n", "\r\n", " \n", "\n\n"])
    heads = ["1 ", "-1 ", "0.25 ", "1 2.5 ", "1 1 -0.5 ", "1 'tag ", "-1 3 id7", "'only ", "1", ""]
    heads.append(f"1 '{'long' * 30} ")
    return "".join(
        rng.choice(heads)
        + rng.choice([" ", " ", ""]).join(segment(rng, *style) for _ in range(rng.randint(1, 4)))
        + line_end
        for _ in range(lines)
    ).encode()


def text_parser(**options):
    return TextParser(ParserSettings.of(resolve_config(options)))


def assert_parsers_agree(text, **options):
    """Return the share of the text's lines that took the fast path."""
    parser = text_parser(**options)
    fast = parser.parse(Buffer(FIRST_LINE + text))
    parser.has_fast_path = False
    general = parser.parse(Buffer(FIRST_LINE + text))
    assert general.plain_lines == 0
    assert bytes(encode(fast)) == bytes(encode(general))
    for count in ("line_count", "missing_values", "labels_as_tags"):
        assert getattr(fast, count) == getattr(general, count), count
    return fast.plain_lines / max(fast.line_count - 1, 1)
