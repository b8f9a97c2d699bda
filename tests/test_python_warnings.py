"""A Workspace that reads files, and a cluster's job, give the command's warnings."""

import pytest
from distributed import Client

from tests.support import vwlite, write
from vwlite import Workspace, cluster

SORTED = "-1 | a\n" * 300 + "1 1 0.5 | b\n" * 300


def test_a_workspace():
    with pytest.warns(UserWarning, match="sorted by label"):
        Workspace(data=write("d.vw", SORTED))


def test_a_cluster():
    write("trend.vw", "".join(f"{2 * day} | day:{day}\n" for day in range(1, 101)))
    vwlite("trend.vw --coord_descent -f model")
    local = {"processes": False, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with Client(
        n_workers=1, **local, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
    ) as client:
        with pytest.warns(UserWarning, match="decided 1 of 1 predictions"):
            cluster.run(
                client, data=write("t.vw", "| day:300\n"), testonly=True, initial_regressor="model"
            )
        with pytest.warns(UserWarning, match="sorted by label|base") as caught:
            cluster.run(client, data=write("d.vw", SORTED), coin=True)
    said = "\n".join(str(each.message) for each in caught)
    assert "ignores the base of 300 examples" in said
    assert "shuffle the rows of the files" in said
