"""Bandit logs as tables."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.daemon.daemons import serving
from tests.support import vwlite, vwlite_process, write
from vwlite import Workspace

ROLES = "--action item --reward click --propensity p"
LOG = "age,item,click,p\n31,hat,1,0.2\n20,cap,0,0.8\n45,cap,1,0.5\n52,,,\n"
ITEMS = "item,price\ncap,5\nhat,9\n"


def as_text(actions):
    rows = [line.split(",") for line in LOG.splitlines()[1:]]
    return "\n".join(
        f"shared |Uage age:{age}\n"
        + "".join(
            (f"0:{-int(click)}:{p} " if name == item else "") + f"|Aitem item={name}{more}\n"
            for name, more in actions.items()
        )
        for age, item, click, p in rows
    )


def predictions(flags, *words):
    vwlite(f"{flags} -p p")
    text = Path("p").read_text()
    for at, word in enumerate(words):
        text = text.replace(f"{word}:", f"{at}:")
    return text


@pytest.fixture(autouse=True)
def _files():
    write("log.csv", LOG)
    write("items.csv", ITEMS)


@pytest.mark.parametrize(
    ("flags", "same"), [("", "-q UA"), ("--cross age,price", "--cross Uage,Aprice")]
)
def test_a_row_is_an_event_over_the_table_of_actions(flags, same):
    write("d", as_text({"cap": " |Aprice price:5", "hat": " |Aprice price:9"}))
    found = predictions(
        f"-d log.csv {ROLES} --action_table items.csv --softmax {flags}", "cap", "hat"
    )
    assert found == predictions(f"-d d --cb_explore_adf --softmax {same}")


def test_without_that_table_the_actions_are_those_of_the_log():
    write("d", as_text({"hat": "", "cap": ""}))
    found = predictions(f"-d log.csv {ROLES} --cb_adf --rank_all -f m", "hat", "cap")
    assert found == predictions("-d d --cb_adf --rank_all -q UA")
    write("more.csv", "age,item,click,p\n31,fez,1,0.2\n")
    assert "fez:" in predictions("-i m -d more.csv")


def test_fixed_actions_make_a_row_one_line():
    write("d", "1:-1:0.2 |age age:31\n2:0:0.8 |age age:20\n2:-1:0.5 |age age:45\n|age age:52\n")
    found = predictions(f"-d log.csv {ROLES} --cb_explore 2 --softmax", "hat", "cap")
    assert found == predictions("-d d --cb_explore 2 --softmax")


def test_costs_and_uniform_logging():
    write("costs.csv", "age,item,cost\n31,hat,-1\n20,cap,0\n45,cap,-1\n")
    write("halves.csv", "age,item,click,p\n31,hat,1,0.5\n20,cap,0,0.5\n45,cap,1,0.5\n")
    flags = "-d costs.csv --action item --cost_column cost --propensity uniform --softmax"
    assert predictions(flags) == predictions(f"-d halves.csv {ROLES} --softmax")
    assert "estimated cost" in vwlite(flags).stderr
    assert " 0.666667  " in vwlite(f"-d halves.csv {ROLES}").stderr.partition("estimated reward")[2]


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_either_table_may_have_any_format(suffix):
    write("log.csv", LOG.replace("cap", "7").replace("hat", "12"))
    write("items.csv", ITEMS.replace("cap", "7").replace("hat", "12"))
    for name in ("log", "items"):
        frame = pd.read_csv(f"{name}.csv")  # which makes floats of the log's ids
        frame.to_parquet(f"{name}.parquet")
        frame.to_json(f"{name}.jsonl", orient="records", lines=True)
    found = predictions(f"-d log.{suffix} {ROLES} --action_table items.{suffix} --softmax")
    assert found == predictions(f"-d log.csv {ROLES} --action_table items.csv --softmax")


def test_a_role_may_name_a_column_of_either_table():
    printed = vwlite(
        f"-d log.csv {ROLES} --action_table items.csv --categorical age,price --top_features 9"
    )
    assert "Uage^age=31*Aprice^price=9" in printed.stderr


def test_the_model_keeps_its_actions_until_it_is_given_others():
    vwlite(f"-d log.csv {ROLES} --action_table items.csv -f m")
    write("new.csv", "age\n31\n")
    assert predictions("-t -i m -d new.csv").count(":") == 2
    write("items.csv", "price,item\n9,hat\n7,fez\n8,tam\n")
    assert (
        "2 actions came, 1 went"
        in vwlite("-t -i m -d new.csv --action_table items.csv -f m2").stderr
    )
    assert sorted(each[:3] for each in predictions("-t -i m2 -d new.csv").split(",")) == [
        "fez",
        "hat",
        "tam",
    ]


def scores_by_action(flags):
    pairs = predictions(f"-t -d log.csv --examples 1 --rank_all {flags}").strip().split(",")
    return dict(each.split(":") for each in pairs)


@pytest.mark.parametrize("words", ["cap hat", "cap", "fez cap hat"])
def test_actions_that_are_listed_anew_keep_their_own_weights(words):
    vwlite(f"-d log.csv {ROLES} --cb_adf -f m")
    write("log.csv", "age\n31\n")
    listed = "".join(f" --action_words {each}" for each in words.split())
    before, after = scores_by_action("-i m"), scores_by_action(f"-i m {listed}")
    assert before["cap"] != before["hat"]
    assert after.keys() == {*words.split()}
    assert all(after[word] == before[word] for word in after.keys() & before.keys())


def test_actions_that_have_columns_cannot_be_listed_anew():
    vwlite(f"-d log.csv {ROLES} --action_table items.csv -f m")
    vwlite("-d log.csv -i m --action_words cap --action_words hat")
    said = vwlite("-d log.csv -i m --action_words hat --action_words cap", status=2).stderr
    assert "change them with --action_table" in said


def test_a_run_names_the_actions_and_their_columns_that_are_new():
    assert "changed" not in vwlite(f"-d log.csv {ROLES} -f m").stderr
    assert "changed" not in vwlite("-d log.csv -i m").stderr
    write("more.csv", "age,item,click,p\n31,fez,1,0.2\n")
    assert "1 action came, 0 went; new are fez" in vwlite("-d more.csv -i m -f more").stderr
    assert "its actions differ from m's" in vwlite("--merge m --merge more -f x", status=1).stderr
    run = "-d log.csv -i m --action_table items.csv"
    assert vwlite(run).stderr.count("items.csv has the new column price") == 1
    for flags in "-t", "--numeric price", "--drop price":
        assert "has the new column" not in vwlite(f"{run} {flags}").stderr


def test_a_daily_list_of_actions_that_the_log_adds_to_is_no_change():
    run = f"-d log.csv {ROLES} --action_words hat -f m"
    vwlite(run)
    assert "changed" not in vwlite(f"{run} -i m").stderr


def test_a_merge_names_the_option_that_made_the_actions_differ():
    for seed in 0, 3:
        vwlite(f"-d log.csv {ROLES} --action_table items.csv --hash_seed {seed} -f m{seed}")
    said = vwlite("--merge m0 --merge m3 -f m", status=1).stderr
    assert "--hash_seed is 3" in said
    assert "action" not in said


def test_the_actions_dates_get_the_warnings_of_a_logs():
    write("items.csv", "item,since\ncap,2024030110\nhat,2024030111\n")
    said = vwlite(f"-d log.csv {ROLES} --action_table items.csv --date since").stderr
    assert said.count("a date and an hour") == 1


@pytest.mark.parametrize("flags", ["", "-t"])
def test_a_daemon_that_learns_warns_of_a_key_that_it_passes_over(flags):
    vwlite(f"-d log.csv {ROLES} -f m")
    with serving(f"-i m {flags}") as daemon:
        daemon.exchange('{"age": 3, "weight": 10}\n')
        assert ("the new column weight" in daemon.log) == (not flags)


@pytest.mark.parametrize(
    ("row", "items", "message"),
    [
        (
            "31,hat,,0.2",
            ITEMS,
            "log.csv:6:3: the column click is empty in a logged row; if nothing came",
        ),
        ("31,,1,0.2", ITEMS, "log.csv:6:2: a logged row lacks the action that was taken, in the"),
        ("31,fez,1,0.2", ITEMS, "log.csv:6:2: 'fez' in the column item is not one"),
        *(
            (f"31,hat,1,{p}", ITEMS, f"log.csv:6:4: '{p}' in the column p is not a probability")
            for p in ("", 0, 1.5)
        ),
        ("", ITEMS + "cap,6\n", "items.csv:4:1: the action 'cap' is on line 2 too"),
        ("", ITEMS + ",6\n", "items.csv:4:1: the action has no item"),
        ("", ITEMS + "fez,6,7\n", "items.csv:4:"),
        ("", "item,price\n", "there is no action in items.csv"),
    ],
)
def test_bad_rows_are_named(row, items, message):
    write("log.csv", LOG + row)
    write("items.csv", items)
    assert message in vwlite(f"-d log.csv {ROLES} --action_table items.csv", 1).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--action item --reward click", "--action needs --propensity, or --propensity uniform"),
        ("--action item --propensity p", "--reward or --cost_column"),
        (f"{ROLES} --cost_column age", "does not work with --reward"),
        (f"{ROLES} --cb 2 --action_table items.csv", "--action_table does not work with --cb"),
        ("--cb_adf --label click", "give --action"),
        (f"{ROLES} --action_table items.csv -p items.csv", "items.csv"),
    ],
)
def test_wrong_usage(flags, message):
    assert message in vwlite(f"-d log.csv {flags}", 2).stderr


def test_the_daemon_a_workspace_and_a_table_draw_alike():
    vwlite(f"-d log.csv {ROLES} --action_table items.csv --epsilon 0.5 -f m")
    rows = [{"age": age} for age in range(200)]
    text = "".join(json.dumps(row) + "\n" for row in rows)
    vwlite(f"-t -i m -d {write('new.jsonl', text)} --predictions_table t.csv --random_seed 0")
    table = pd.read_csv("t.csv")
    assert (table.propensity == (table.action == table.prediction) * 0.5 + 0.25).all()
    assert 0.6 < (table.action == table.prediction).mean() < 0.9
    assert Workspace("-t -i m --random_seed 0").predict_table(rows) == table.to_dict("records")
    with serving("-t -i m --random_seed 0") as daemon:
        assert list(map(json.loads, daemon.exchange(text).splitlines())) == table.to_dict("records")


def test_a_workspace_learns_from_a_frame_as_the_command_does():
    vwlite(f"-d log.csv {ROLES} --action_table items.csv -f m")
    workspace = Workspace(f"{ROLES} --action_table items.csv")
    assert workspace.learn(pd.read_csv("log.csv")).shape == (4, 2)
    assert workspace.scores({"age": 31}) == Workspace("-i m").scores({"age": 31})
    assert workspace.evaluation()["measure"] == "reward"


def test_an_action_that_is_spelt_two_ways_draws_a_warning():
    write("log.csv", LOG + "20,Cap,0,0.8\n")
    assert "both 'cap' and 'Cap'" in vwlite(f"-d log.csv {ROLES}").stderr


def test_names_do_not_depend_on_the_locale():
    write("log.csv", LOG.replace("age", "âge").replace("cap", "béret"))
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    vwlite_process(f"-d log.csv {ROLES} -p plain", env=ascii_locale)
    assert Path("plain").read_text() == predictions(f"-d log.csv {ROLES}")


def drawn_actions(workspace):
    return [row["action"] for row in workspace.predict_table([{"age": 30}] * 200)]


def test_drawn_actions_repeat_only_under_a_seed_that_the_run_is_given():
    vwlite(f"-d log.csv {ROLES} --epsilon 1 --random_seed 3 -f m")
    assert drawn_actions(Workspace("-t -i m")) != drawn_actions(Workspace("-t -i m"))
    seeded = "-t -i m --random_seed 0"
    assert drawn_actions(Workspace(seeded)) == drawn_actions(Workspace(seeded))


def test_forked_workers_draw_differently():
    vwlite(f"-d log.csv {ROLES} --epsilon 1 -f m")
    program = """
import os, vwlite
policy = vwlite.Workspace("-t -i m")
policy.predict_table({"age": 30})
if os.fork():
    os.wait()
print([row["action"] for row in policy.predict_table([{"age": 30}] * 200)])
"""
    child, parent = subprocess.check_output([sys.executable, "-c", program]).splitlines()
    assert child != parent


def test_a_loaded_model_is_called_better_only_with_a_proviso():
    write("log.csv", "age,item,click,p\n" + "1,hat,1,0.5\n1,cap,0,0.5\n" * 200)
    assert "better than the logging policy.\n" in vwlite(f"-d log.csv {ROLES} -f m").stderr
    assert "if these events are new to it" in vwlite("-d log.csv -t -i m").stderr


@pytest.mark.parametrize("flags", ["--epsilon 0", "--cb 2"])
def test_the_classes_name_the_action_that_is_chosen(flags):
    write("log.csv", "age,item,click,p\n" + "1,7,0,0.5\n1,0,1,0.5\n" * 200)
    policy = Workspace(f"-d log.csv {ROLES} {flags}")
    assert policy.classes == ["7", "0"]
    assert policy.classes[policy.choose({"age": 1})[0]] == "0"


def test_a_pickled_workspace_goes_on_with_its_draws():
    vwlite(f"-d log.csv {ROLES} --epsilon 1 -f m")
    whole, copy = Workspace("-t -i m"), Workspace("-t -i m")
    for _ in range(20):
        assert copy.choose({"age": 30}) == whole.choose({"age": 30})
        copy = pickle.loads(pickle.dumps(copy))


def test_bounds_that_need_state_warn_of_a_model_without_it():
    vwlite(f"-d log.csv {ROLES} -f m --predict_only_model")
    assert "as if it had learned nothing" in vwlite("-d log.csv -t -i m --regcb").stderr
    saving = vwlite(f"-d log.csv {ROLES} --regcb -f m --predict_only_model")
    assert "drops the state that --regcb needs" in saving.stderr


@pytest.mark.parametrize("words", [("7", "13"), ("true", "false"), ("07", "13"), ("hat", "cap")])
@pytest.mark.parametrize("flags", ["", "--cb 2"])
def test_a_kept_action_can_be_compared_with_the_prediction(words, flags):
    write("log.csv", LOG.replace("hat", words[0]).replace("cap", words[1]))
    for name in ("t.jsonl", "t.parquet"):
        vwlite(f"log.csv {ROLES} {flags} --with_columns item --predictions_table {name}")
    rows = list(map(json.loads, Path("t.jsonl").read_text().splitlines()))
    for table in (rows, pd.read_parquet("t.parquet").to_dict("records")):
        assert table[0]["prediction"] in {row["item"] for row in table[:3]}
