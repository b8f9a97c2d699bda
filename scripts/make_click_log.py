"""Write data/train.txt and data/test.txt: a made-up click log, from a fixed seed."""

import math
import random
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"
TOPICS = {"sport": 0.9, "games": 0.5, "travel": 0.0, "food": -0.2, "cars": -0.7, "loans": -1.8}
PLACES = {"top": 1.0, "feed": 0.2, "side": -0.7, "footer": -1.6}
DEVICES = {"phone": 0.4, "tablet": 0.0, "desktop": -0.5}


def impression(rng: random.Random) -> str:
    topic, interest = rng.choices(list(TOPICS), k=2)
    place, device = rng.choice(list(PLACES)), rng.choice(list(DEVICES))
    loyalty = round(rng.random(), 2)
    margin = TOPICS[topic] + PLACES[place] + DEVICES[device] + 1.5 * loyalty - 0.9
    margin += 1.2 * (topic == interest)  # which only `-q ua` can learn
    label = 1 if rng.random() < 1 / (1 + math.exp(-2 * margin)) else -1
    return f"{label} |user likes={interest} {device} loyalty:{loyalty} |ad {topic} {place}\n"


if __name__ == "__main__":
    generator = random.Random(0)
    for name, rows in (("train.txt", 4000), ("test.txt", 1000)):
        (DATA / name).write_text("".join(impression(generator) for _ in range(rows)))
