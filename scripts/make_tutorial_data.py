"""Write the tutorial's made-up tables into data/, from a fixed seed."""

import csv
import math
import random
from collections.abc import Callable
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"

SITES = ["news", "sport", "travel", "games"]
ADS = ["papers", "shoes", "flights", "consoles"]  # each does well on the site in its place
TOPICS = {
    "billing": ["my invoice is wrong", "I was charged twice", "please refund the payment"],
    "delivery": ["the parcel is late", "my order never arrived", "where is the courier"],
    "account": ["I forgot my password", "I cannot log in", "change my email address"],
}
OPENINGS = ["Hello, ", "Hi! ", "Help: ", "Good morning, ", ""]
CLOSINGS = [". Thanks!", ", again.", ". Can you help?", ""]


def visit(rng: random.Random, number: int) -> dict[str, object]:
    site, ad, device = rng.randrange(4), rng.randrange(4), rng.choice(["phone", "desktop"])
    seen = int(1000 ** rng.random()) - 1
    score = -1 + 3 * (site == ad) + 0.6 * (device == "phone") - 0.25 * math.log1p(seen)
    return {
        "id": f"v{number}",
        "site": SITES[site],
        "ad": ADS[ad],
        "device": device if rng.random() > 0.05 else "",
        "seen": seen,
        "clicked": "yes" if rng.random() < 1 / (1 + math.exp(-score)) else "no",
    }


def showing(rng: random.Random, _number: int) -> dict[str, object]:
    """The site's policy is blind to the visit: half of the time it shows shoes, or else any ad."""
    site, device = rng.randrange(4), rng.choice(["phone", "desktop"])
    ad = 1 if rng.random() < 0.5 else rng.randrange(4)
    return {
        "site": SITES[site],
        "device": device,
        "ad": ADS[ad],
        "probability": 0.625 if ad == 1 else 0.125,
        "clicked": int(rng.random() < 0.1 + 0.4 * (site == ad) + 0.05 * (device == "phone")),
    }


def advertisement(_rng: random.Random, number: int) -> dict[str, object]:
    return {"ad": ADS[number], "theme": SITES[number], "format": ["banner", "video"][number % 2]}


def ticket(rng: random.Random, _number: int) -> dict[str, object]:
    topic = rng.choice(list(TOPICS))
    message = rng.choice(OPENINGS) + rng.choice(TOPICS[topic]) + rng.choice(CLOSINGS)
    return {"message": message, "topic": topic}


def write(
    path: Path, row: Callable[[random.Random, int], dict[str, object]], numbers: range
) -> None:
    rng = random.Random(path.name)
    rows = [row(rng, number) for number in numbers]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_all(folder: Path) -> None:
    write(folder / "visits.csv", visit, range(1, 2001))
    write(folder / "visits_test.csv", visit, range(2001, 2501))
    write(folder / "tickets.csv", ticket, range(300))
    write(folder / "shown.csv", showing, range(3000))
    write(folder / "ads.csv", advertisement, range(len(ADS)))


if __name__ == "__main__":
    write_all(DATA)
