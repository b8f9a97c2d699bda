"""--cross, beside -q on the same data under one-letter names."""

import pytest

from tests.models import weights
from tests.support import assert_same_predictions, random_lines, vwlite, write
from vwlite import hash_feature


@pytest.mark.parametrize(
    ("by_name", "by_letter"),
    [
        ("--cross a,b", "-q ab"),
        ("--cross b,a --cross c,c", "-q ba -q cc"),
        ("--cross a,b,a --ngram 2", "--cubic aba --ngram 2"),
    ],
)
def test_it_is_q_where_first_letters_differ(by_name, by_letter):
    write("d", "".join(random_lines(100)))
    vwlite(f"--ftrl -b 20 {by_name} -d d -f named")
    vwlite(f"--ftrl -b 20 {by_letter} -d d -f lettered")
    assert_same_predictions(weights("named"), weights("lettered"))


def test_it_tells_apart_names_with_one_first_letter():
    vwlite(f"--cross user,item --noconstant -d {write('d', '1 |user a |url b |item c')} -f m")
    user, url, item = (
        hash_feature(*pair, bits=32) for pair in (("a", "user"), ("b", "url"), ("c", "item"))
    )
    expected = {slot % 2**18 for slot in (user, url, item, user * 16777619 ^ item)}
    assert set(weights("m").nonzero()[0]) == expected
