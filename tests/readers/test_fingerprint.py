from vwlite.core.buffer import Buffer
from vwlite.options.resolve import resolve_config
from vwlite.readers.fingerprint import fingerprint
from vwlite.readers.text.line_blocks import build_parser
from vwlite.registry.readers import VW_TEXT

RELEASED = 5667156697914071813  # checkpoints hold such digests, so this must never change


def test_rows_of_every_length_have_the_released_digest():
    features = [f"x{number}:{number - 2.5}" for number in range(35)]
    lines = [f"{count % 3} 2 tag{count}|a {' '.join(features[:count])}" for count in range(35)]
    parser, _ = build_parser(resolve_config({}), VW_TEXT)
    batch = parser.parse(Buffer("\n".join(lines).encode()))
    assert fingerprint(batch, 0, 35, 0) == RELEASED
    assert fingerprint(batch, 9, 35, fingerprint(batch, 0, 9, 0)) == RELEASED
