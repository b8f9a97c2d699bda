"""Clicks as CSV beside VW on its own text, and VWClassifier beside SGDClassifier on one matrix."""

import warnings
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.timing import (
    VW,
    VWLITE,
    print_header,
    print_row,
    read_into_page_cache,
    time_command,
)

NUMERIC, CATEGORICAL = 13, 26
FLAGS = "--ftrl -b 24 --loss_function logistic"
MATRIX_ROWS = 100_000


def write_csv(source: Path, target: Path) -> None:
    names = [f"I{at}" for at in range(NUMERIC)] + [f"C{at}" for at in range(CATEGORICAL)]
    partial = target.with_suffix(".partial")
    with source.open() as lines, partial.open("w") as out:
        print("click", *names, sep=",", file=out)
        for line in lines:
            cells = [word.rpartition(":")[2] for word in line.split() if word[0] != "|"]
            out.write(",".join(cells) + "\n")
    partial.rename(target)


def measure_csv(inputs: Path, repeats: int) -> None:
    if not (inputs / "clicks.csv").exists():
        write_csv(inputs / "clicks.vw", inputs / "clicks.csv")
    for name in ("clicks.vw", "clicks.csv"):
        read_into_page_cache(inputs / name)
    roles = f"--label click --categorical {NUMERIC + 2}-{NUMERIC + CATEGORICAL + 1}"
    commands = {
        "VW, clicks.vw": f"{VW} -d clicks.vw {FLAGS} -f vw.model",
        "vwlite, clicks.csv": f"{VWLITE} -d clicks.csv {roles} {FLAGS} -f vwlite.model",
    }
    pairs = [[time_command(each, inputs) for each in commands.values()] for _ in range(repeats)]
    print_header(f"{FLAGS} -f", "Seconds", "Times VW's speed", "Peak MiB", "Loss")
    for at, name in enumerate(commands):
        print_row(
            name,
            f"{median(pair[at].seconds for pair in pairs):.2f}",
            f"{median(pair[0].seconds / pair[at].seconds for pair in pairs):.1f}",
            f"{pairs[0][at].peak_mib:.0f}",
            pairs[0][at].loss,
        )


def news_matrix(inputs: Path):
    """The first rows of news, which are also left in news.libsvm."""
    from sklearn.datasets import load_svmlight_file

    path = inputs / "news.libsvm"
    with (inputs / "news.vw").open("rb") as lines:
        path.write_bytes(b"".join(islice(lines, MATRIX_ROWS)).replace(b" |f", b""))
    X, y = load_svmlight_file(path)
    X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")  # as solvers demand
    return X, y


def measure_matrix(inputs: Path, repeats: int) -> None:
    from sklearn.linear_model import SGDClassifier

    from vwlite.sklearn import VWClassifier

    X, y = news_matrix(inputs)
    print_header(f"One pass, {X.shape[0]:,} rows, {X.nnz:,} values", "Seconds", "Training accuracy")
    warnings.filterwarnings("ignore", "Maximum number of iteration")
    models = (
        SGDClassifier(max_iter=1, random_state=0),
        SGDClassifier(loss="log_loss", max_iter=1, random_state=0),
        SGDClassifier(loss="log_loss", max_iter=1, shuffle=False),
        VWClassifier(),
        VWClassifier("ftrl"),
    )

    def time_fit(model) -> float:
        started = perf_counter()
        model.fit(X, y)
        return perf_counter() - started

    rounds = [list(map(time_fit, models)) for _ in range(5 * repeats)]  # they are short and noisy
    for model, seconds in zip(models, zip(*rounds, strict=True), strict=True):
        print_row(model, f"{median(seconds):.3f}", f"{model.score(X, y):.3f}")


def measure(inputs: Path, repeats: int) -> None:
    measure_csv(inputs, repeats)
    measure_matrix(inputs, repeats)
