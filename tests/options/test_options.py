import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.models import same_files
from tests.support import random_lines, vwlite, vwlite_process, write
from vwlite.options.arguments import parse_arguments
from vwlite.options.config import OPTIONS
from vwlite.options.vw_flags import LEFT_OUT


@pytest.fixture(autouse=True)
def _data():
    write("d", "".join(random_lines(50)))


def test_vws_spellings():
    vwlite("--ftrl -b 24 --l1 0.1 -q ab -d d -f short")
    vwlite("d --ftrl -b24 --l1=0.1 -qab --final_regressor long --bit_precision 24 --save_resume")
    vwlite(
        "--ftrl -b24 --l1=0.1 --quadratic=ab --data d -f idle"
        " --strict_parse --onethread --no_stdin --ring_size 9"
    )
    assert same_files("short", "long")
    assert same_files("short", "idle")


def test_short_flags_may_share_a_word_and_two_dashes_end_the_flags():
    given = parse_arguments(["-tcb", "9", "-", "--id=", "--l1", "-1", "-qab", "--", "-k"])
    assert given == {
        **{"testonly": True, "cache": True, "bit_precision": "9", "id": "", "l1": "-1"},
        **{"quadratic": ["ab"], "data": ["-", "-k"]},
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--pases 2", "did you mean --passes?"),
        ("--loss-function hinge", "did you mean --loss_function?"),
        ("--lda 2", "a feature of VW that vwlite does not have"),
        ("--nn=10", "a feature of VW"),
        ("-z", "there is no option -z"),
        ("-b", "requires an argument"),
        ("--passe 2", "did you mean --passes?"),
        ("--hold 2", "no option --hold;"),
        ("-tz", "there is no option -z"),
        ("--ftrl_al", "no option --ftrl_al;"),
        ("--quiet=yes", "takes no argument"),
        ("-b 33", "at most 32"),
        ("-b 1.5", "a whole number"),
        ("-b 9 -b 10", "given twice"),
        ("--ftrl --ftrl_alpha 0", "above 0"),
        ("--l1 nan", "a number"),
        ("--l2 1e39", "a number"),
        ("--holdout_period 0", "at least 2"),
        *((f"--{task} 1", "at least 2") for task in ("oaa", "multilabel_oaa", "csoaa", "cbify")),
        ("--loss_function log", "one of squared"),
        ("--ftrl --coin", "different learners"),
        ("--ftrl --sgd", "different learners"),
        ("--quantile_tau 0.2", "needs --loss_function quantile"),
        ("--loss_function expectile", "needs --expectile_q"),
        ("--min_prediction 2 --max_prediction 1", "must not be above"),
        ("-q user,item", "--cross takes full names"),
        ("--skips 1", "needs --ngram"),
        ("--ngram x", "--ngram takes"),
        ("--affix +9a", "--affix takes"),
        ("--redefine ab", "--redefine takes"),
        ("--classweight 1=2", "--classweight takes"),
        ("-P 0", "--progress must be"),
        ("--oaa 3 --named_labels a,b", "lists 2 names"),
        ("--oaa 300 -b 8", "needs -b 9"),
        ("--active", "needs --simulation"),
        ("--adagrad --confidence", "does not work with --adagrad"),
        ("-q ab cd", "'cd' stands alone"),
    ],
)
def test_wrong_usage(flags, message):
    assert message in vwlite(f"-d d {flags}", status=2).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--coin --l1 1", "--l1 does nothing for --coin"),
        ("--ftrl -l 1", "--learning_rate does nothing for --ftrl"),
        ("-k", "--kill_cache does nothing without --cache"),
        ("-q az", "'az' never matched"),
        ("--cross a,user", "no namespace 'user'"),
        ("--cross a,user --cross a,a,user", "--cross a,a,user and 1 more never matched"),
        ("-t", "blank model"),
    ],
)
def test_warnings_show_even_when_quiet(flags, message):
    [line] = vwlite(f"-d d --quiet {flags}").stderr.splitlines()
    assert line.startswith("warning: ")
    assert message in line


@pytest.mark.parametrize("flags", ["--cross hour,weekday", "-q hw"])
def test_a_crossed_column_of_zeros_is_odd_only_in_training(flags):
    data = write("d.csv", "y,hour,weekday\n1,noon,0\n2,night,0\n")
    said = vwlite(f"{data} --label y {flags} -f m").stderr
    assert "never matched" in said
    assert ("'weekday' is always 0" in said) == ("--cross" in flags)
    assert "never matched" not in vwlite(f"{data} -t -i m").stderr
    no_hour = write("e.csv", "hour,weekday\n,1\n")
    assert "never matched" in vwlite(f"{no_hour} -t -i m").stderr


def test_probabilities_need_logistic_loss():
    said = vwlite(f"--oaa 3 --probabilities --quiet -d {write('classes', '2 | a')}").stderr
    assert "only for a model of --loss_function logistic" in said


def test_a_starting_constant_favours_no_class():
    said = vwlite(f"-C 2 --oaa 3 --scores -p p -d {write('classes', '2 | a')}").stderr
    assert "--constant does nothing with --oaa" in said
    assert Path("p").read_text().split() == ["1:0", "2:0", "3:0"]


def test_a_quiet_run_prints_nothing():
    result = vwlite_process("--ftrl -d d --quiet -q ab")
    assert (result.stdout, result.stderr) == ("", "")


def test_help_opens_with_examples_and_shows_every_option():
    page = vwlite_process("--help").stdout
    assert page.index("vwlite --ftrl -d train.txt") < page.index("Input:")
    assert all(re.search(rf"--{name}\b", page) for name in OPTIONS)
    assert "[default: 18]" in page
    assert "--ftrl_alpha 0.005 --ftrl_beta 0.1" in " ".join(page.split())


def test_version_names_the_vector_path():
    printed = vwlite_process("--version").stdout
    assert re.fullmatch(r"vwlite [\d.]+ \((avx512|avx2|portable)\)\n", printed)


def test_every_option_of_vw_is_either_ours_or_refused_as_such():
    page = subprocess.run(
        [sys.executable, "-m", "vowpalwabbit", "--help"], capture_output=True, text=True
    ).stdout
    theirs = set(re.findall(r"^ +(?:-\w, )?--(\w+)", page, re.MULTILINE)) - {"help", "version"}
    ours = set(OPTIONS)
    assert len(theirs) > 300
    assert theirs - ours == LEFT_OUT


def test_a_huge_loss_is_not_cut_short():
    assert "\n1.52e+10 1.52e+10 " in vwlite(f"-P 1 -d {write('d', '123456 | a')}").stderr


def test_the_plain_command_imports_no_heavy_library():
    imports = vwlite_process(
        "--ftrl -d d -f m -p p -c", env={"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    assert "vwlite.readers.text.lines" in imports
    assert not re.search(
        r"\| +(numpy|click|xopen|pyarrow|sklearn|scipy|matplotlib|jinja2|dask|tqdm)\b", imports
    )
