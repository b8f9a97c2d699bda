"""Python's other streaming learners, on a slice of clicks, from the text to a trained model."""

from itertools import islice
from pathlib import Path
from time import perf_counter

from benchmarks.timing import VWLITE, print_header, print_row, time_command

ROWS = 50_000
CHUNK = 1000


def examples(path: Path):
    with path.open() as lines:
        for line in lines:
            label, *segments = line.split("|")
            features = {}
            for segment in segments:
                namespace, *tokens = segment.split()
                for name, _, value in (token.partition(":") for token in tokens):
                    features[f"{namespace}^{name}"] = float(value or 1)
            yield features, int(label) > 0


def scikit_learn(path: Path) -> float:
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.linear_model import SGDClassifier

    started = perf_counter()
    hasher, model, stream = FeatureHasher(2**18), SGDClassifier(loss="log_loss"), examples(path)
    while chunk := list(islice(stream, CHUNK)):
        features, labels = zip(*chunk, strict=True)
        model.partial_fit(hasher.transform(features), labels, classes=[False, True])
    return perf_counter() - started


def river(path: Path) -> float:
    from river.linear_model import LogisticRegression
    from river.optim import FTRLProximal

    started = perf_counter()
    model = LogisticRegression(FTRLProximal())
    for features, label in examples(path):
        model.learn_one(features, label)
    return perf_counter() - started


def vwlite(path: Path) -> float:
    return time_command(
        f"{VWLITE} --ftrl --loss_function logistic -d {path.name}", path.parent
    ).seconds


def measure(inputs: Path, repeats: int) -> None:
    path = inputs / "slice.vw"
    with (inputs / "clicks.vw").open("rb") as lines:
        path.write_bytes(b"".join(islice(lines, ROWS)))
    print_header(f"{ROWS:,} rows of clicks", "Seconds", "Rows a second")
    for name, learn in (
        ("vwlite, the whole process", vwlite),
        ("scikit-learn: FeatureHasher and SGDClassifier.partial_fit, imports apart", scikit_learn),
        ("river: LogisticRegression with FTRLProximal, imports apart", river),
    ):
        seconds = min(learn(path) for _ in range(repeats))
        print_row(name, f"{seconds:.2f}", f"{round(ROWS / seconds, -2):,.0f}")
