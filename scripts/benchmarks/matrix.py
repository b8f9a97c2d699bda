"""VWClassifier beside SGDClassifier, on one sparse matrix."""

import warnings
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from benchmarks.timing import print_header, print_row

MATRIX_ROWS = 100_000
PAUSE_SECONDS = 0.2  # after a fit, a thread of BLAS spins on and would take a core from the next


def news_matrix(inputs: Path):
    """The first rows of news, which are also left in news.libsvm."""
    from sklearn.datasets import load_svmlight_file

    path = inputs / "news.libsvm"
    with (inputs / "news.vw").open("rb") as lines:
        path.write_bytes(b"".join(islice(lines, MATRIX_ROWS)).replace(b" |f", b""))
    X, y = load_svmlight_file(path)
    X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")  # as solvers demand
    return X, y


def measure(inputs: Path, repeats: int) -> None:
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
        sleep(PAUSE_SECONDS)
        started = perf_counter()
        model.fit(X, y)
        return perf_counter() - started

    rounds = [list(map(time_fit, models)) for _ in range(5 * repeats)]  # they are short and noisy
    for model, seconds in zip(models, zip(*rounds, strict=True), strict=True):
        print_row(model, f"{median(seconds):.3f}", f"{model.score(X, y):.3f}")
