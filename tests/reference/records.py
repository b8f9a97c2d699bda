"""VW's JSON, read slowly by way of Python's `json`, and random records to read."""

import re

import mmh3

KEYS = ["a", "b", "user", "né", "7", "two words", "a_long_key_of_many_bytes", "x:y", "-"]
WORDS = [
    "x",
    "red",
    "a b",
    "p:q|r",
    "12",
    "",
    "é\U0001f600",
    'say "hi"\\',
    "a_long_word_of_many",
    "\t",
]
NUMBERS = [0, 1, -2, 0.5, 10.25, 123456.75, 1e-3, -0.0, 12345678, 2.5e10, 0.117]


def random_members(rng, depth=0):
    members = {}
    for key in rng.sample(KEYS, rng.randrange(5)):
        kinds = [rng.choice(WORDS), rng.choice(NUMBERS), rng.choice([True, False, None])] * 2
        if depth < 3:
            kinds += [random_members(rng, depth + 1), [random_members(rng, depth + 1)]]
        members[key] = rng.choice([*kinds, rng.choices([*NUMBERS, None], k=3)])
    if rng.random() < 0.2:
        members[rng.choice(["_text", "_note"])] = rng.choice(WORDS)
    return members


def random_record(rng, has_actions=False):
    if not has_actions:
        return random_members(rng) | {"_label": rng.choice([-1, 1, 0.5])}
    actions = [random_members(rng, 2) for _ in range(rng.randint(1, 4))]
    label = {"_label_cost": rng.choice([-1, 0, 1]), "_label_probability": 0.5}
    label["_labelIndex"] = rng.randrange(len(actions))
    return random_members(rng) | {"_multi": actions} | label


def hashed(name, seed):
    name = name.encode().strip(bytes(range(33)))
    is_number = name.isdigit() or not name
    return (int(name or 0) + seed if is_number else mmh3.hash(name, seed)) % 2**32


def features(members, namespace=" "):
    """Yield each feature's hash and value, in no particular order."""
    seed = hashed(namespace, 0)
    for key, value in members.items():
        if key == "_text":
            words = re.sub("[:|]", "_", value).split()
            yield from ((hashed(word, seed), 1) for word in words)
        elif key.startswith("_"):
            continue
        elif isinstance(value, str):
            yield hashed(key + re.sub("[ \t:|]", "_", value), seed), 1
        elif isinstance(value, dict):
            yield from features(value, key)
        elif isinstance(value, list):
            numbers = [each for each in value if isinstance(each, int | float)]
            yield from (((hashed(key, 0) + at) % 2**32, x) for at, x in enumerate(numbers) if x)
            for inner in (each for each in value if isinstance(each, dict)):
                yield from features(inner, key)
        elif value:
            yield hashed(key, seed), float(value)
