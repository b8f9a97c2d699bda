"""A made-up log of a news site's choices, as VW text and as dsjson."""

import json
import math
import random
from functools import cache
from pathlib import Path

EVENTS = 100_000
OFFERED, LIVE, EVENTS_TO_AN_ARTICLE = 20, 200, 100
USER = {"id": 2000, "interest": 12, "age": 6, "gender": 2, "country": 20, "plan": 3, "tenure": 8}
CONTEXT = {"hour": 24, "weekday": 7, "device": 3, "browser": 5, "referrer": 30, "page": 40}


def categories(rng: random.Random, sizes: dict[str, int]) -> dict[str, str]:
    return {name: f"{name[0].upper()}{rng.randrange(size)}" for name, size in sizes.items()}


@cache
def article(number: int) -> tuple[dict, str, str]:
    """Its namespaces, and those as text and as JSON."""
    rng = random.Random(number)
    own = {"id": f"I{number}", **categories(rng, {"topic": 12, "source": 40, "format": 4})}
    stats = {name: rng.randint(1, 999) / 1000 for name in ("freshness", "popularity")}
    spaces = {"Article": own, "Stats": stats}
    return spaces, as_text(spaces), compact(spaces)


def as_text(spaces: dict) -> str:
    words = []
    for name, features in spaces.items():
        pairs = features.items()
        words += [f"|{name}", *(k + v if isinstance(v, str) else f"{k}:{v}" for k, v in pairs)]
    return " ".join(words)


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def event(rng: random.Random, number: int) -> tuple[str, str]:
    """Half of the time the site shows the most popular article, and otherwise any."""
    shared = {
        "User": categories(rng, USER) | {"activity": rng.randint(1, 99) / 100},
        "Context": categories(rng, CONTEXT) | {"scroll": rng.randint(1, 99) / 100},
    }
    oldest = number // EVENTS_TO_AN_ARTICLE
    spaces, texts, records = zip(
        *map(article, rng.sample(range(oldest, oldest + LIVE), OFFERED)), strict=True
    )
    popular = max(range(OFFERED), key=lambda at: spaces[at]["Stats"]["popularity"])
    shown = popular if rng.random() < 0.5 else rng.randrange(OFFERED)
    chance = 0.5 / OFFERED + 0.5 * (shown == popular)
    is_liked = spaces[shown]["Article"]["topic"][1:] == shared["User"]["interest"][1:]
    score = -3 + 2.5 * is_liked + spaces[shown]["Stats"]["popularity"]
    cost = -(rng.random() < 1 / (1 + math.exp(-score)))
    lines = [f"0:{cost}:{chance} " * (at == shown) + text for at, text in enumerate(texts)]
    order = [shown + 1, *(at + 1 for at in range(OFFERED) if at != shown)]
    head = {"_label_cost": cost, "_label_probability": chance, "_label_Action": shown + 1}
    head |= {"_labelIndex": shown, "EventId": f"{number:08}", "a": order, "c": shared}
    chances = compact([chance, *[round((1 - chance) / (OFFERED - 1), 4)] * (OFFERED - 1)])
    record = f'{compact(head)[:-2]},"_multi":[{",".join(records)}]}},"p":{chances}}}\n'
    return "\n".join([f"shared {as_text(shared)}", *lines, "\n"]), record


def write(folder: Path, scale: float) -> None:
    paths = [folder / "articles.vw", folder / "articles.dsjson"]
    if all(path.exists() for path in paths):
        return
    rng, partial = random.Random(0), [path.with_name(f"{path.name}.part") for path in paths]
    with partial[0].open("w") as text, partial[1].open("w") as records:
        for number in range(int(EVENTS * scale)):
            for file, content in zip((text, records), event(rng, number), strict=True):
                file.write(content)
    for written, path in zip(partial, paths, strict=True):
        written.rename(path)
