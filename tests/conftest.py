import gc

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support", "tests.fast_path", "tests.random_decisions")


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks all the libraries that the tests import


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# Under --no-unexpected-skips, a test may be skipped only for one of these reasons.
EXPECTED_SKIPS = (
    "there is no folder of public data",
    "root may write anywhere",
    "this user may not make a private mount",
    "this processor has no AVX2",
    "this processor has no AVX-512",
    "coin's classes share one average norm",
    "SCIPY_ARRAY_API is not set",
)


def pytest_addoption(parser):
    parser.addoption(
        "--no-unexpected-skips", action="store_true", help="Fail such tests, as in CI."
    )


def _fail_if_unexpected(report, config):
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if is_skip and config.getoption("--no-unexpected-skips"):
        reason = report.longrepr[-1]
        if not any(expected in reason for expected in EXPECTED_SKIPS):
            report.outcome, report.longrepr = "failed", f"an unexpected skip: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_unexpected((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_unexpected((yield), collector.config)
