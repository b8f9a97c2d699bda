"""Random commands and examples for the tasks of costs, of several labels and of bandits.

Whatever docs/compatibility.md lists as a deliberate difference is kept out.
"""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.random_runs import some_of

RULES = [
    *(
        "",
        "-l 0.25 --power_t 0.25",
        "--l1 0.001 --l2 0.002",
        "--ftrl --ftrl_alpha 0.125",
        "--ftrl --l2 4",
        "--coin",
    ),
    "--pistol --loss_function quantile",  # it is chaotic where the slope has no bound
]
EXPLORERS = [
    "",
    "--epsilon 0.25 --first_only",
    "--first 7",
    "--first 3 --epsilon 0.125",
    "--softmax",
    "--softmax --lambda 4 --epsilon 0.25",
    "--squarecb",
    "--squarecb --gamma_scale 50 --gamma_exponent 0.25 --epsilon 0.125",
    "--bag 3",
    "--bag 4 --greedify --epsilon 0.125 --random_seed 5",
    "--cover 3",
    "--cover 2 --psi 0.5 --nounif",
    "--cover 4 --epsilon 0.25",
    "--regcb --mellowness 0.01",
    "--regcb --mellowness 0.001 --cb_min_cost=-1 --cb_max_cost 2",
]
FEATURES = [
    ["-q sa", "-q sa -q ab", "-q s:", "-q ::", "--cubic sab", "-q aa"],
    ["-b 12", "-b 20"],
    ["--ngram 2", "--ngram s2"],
    ["--ignore b", "--ignore_linear s"],
    ["--noconstant"],
    ["--hash_seed 7"],
    ["--passes 2 --holdout_off"],
]
TASKS = [
    *("--cb_adf --rank_all", "--cb_adf", "--cb_explore_adf", "--cb_explore_adf"),
    *("--cb 3", "--cb_explore 4", "--cbify 3", "--cbify 3 --cbify_cs"),
    *("--csoaa 10", "--csoaa_ldf m", "--csoaa_ldf mc", "--csoaa_ldf m --csoaa_rank"),
    "--multilabel_oaa 5",
]


@dataclass
class RandomDecisions:
    rng: random.Random
    task: str
    flags: str

    def features(self, spaces):
        """Values differ, so that scores tie only where both programs make them equal."""
        return " ".join(
            f"|{space} "
            + " ".join(
                f"{space}{name}:{self.rng.randint(4, 32) / 16}"
                for name in self.rng.sample(range(6), self.rng.randint(1, 3))
            )
            for space in spaces
        )

    def cost(self):
        return self.rng.choice([0, 0.25, 0.5, 1, 1] if "cbify" in self.task else [-1, 0, 0.5, 1])

    def logged(self):
        return f"{self.cost()}:{self.rng.choice([0.125, 0.25, 0.5, 1])}"

    def event(self, is_labelled):
        rng, count = self.rng, self.rng.randint(1, 5)
        if "ldf" in self.task:
            heads = [f"{name}:{self.cost()}" for name in rng.sample(range(1, 9), count)]
        else:
            heads = [""] * count
            heads[rng.randrange(count)] = f"0:{self.logged()}" * is_labelled
        lines = [f"{head} {self.features(rng.choice(['a', 'ab', 'bas']))}" for head in heads]
        shared = [f"shared {rng.choice(['', 'tag'])}{self.features(rng.choice(['s', 'sb']))}"]
        return "\n".join(line.lstrip() for line in shared * (rng.random() < 0.8) + lines) + "\n\n"

    def line(self, is_labelled):
        rng, classes = self.rng, int(self.task.split()[1])
        some = sorted(rng.sample(range(classes), rng.randint(1, classes)))
        if "multilabel" in self.task:
            head = ",".join(map(str, some))
        elif "cs" in self.task:
            listed = range(classes) if "cbify" in self.task or rng.random() < 0.5 else some
            head = " ".join(f"{each + 1}:{self.cost()}" for each in listed)
        elif "cbify" in self.task:
            head = f"{rng.randint(1, classes)}{rng.choice(['', '', ' 2'])}"
        else:
            head = f"{rng.randint(1, classes)}:{self.logged()}" * is_labelled
        return f"{head} {rng.choice(['', 'tag'])}{self.features('sab')}".lstrip() + "\n"

    def examples(self, count=30, unlabelled=True):
        make = self.event if re.search("adf|ldf", self.task) else self.line
        return "".join(make(not unlabelled or self.rng.random() < 0.9) for _ in range(count))


def random_decisions(seed):
    rng = random.Random(seed)
    task = TASKS[seed % len(TASKS)]
    flags = [task, rng.choice(RULES), some_of(rng, FEATURES, 0.3)]
    explorer = rng.choice(EXPLORERS) if re.search("explore|cbify", task) else ""
    if "regcb" in explorer:  # under -t, VW's bounds count features that have no weight
        flags[2] = flags[2].replace("--ignore_linear s", "")
    if "cbify" in task:  # which has the range of its own costs
        explorer = explorer.partition(" --cb_min")[0]
    if "--cb" in task and not re.search("squarecb|regcb", explorer):
        types = ["mtr", "ips", "dr"] + ["dm"] * ("cover" not in explorer)
        flags.append(f"--cb_type {rng.choice(types)}")
    if "--cb" in task:
        flags.append(some_of(rng, [["--clip_p 0.3"]]))
    if "cbify" in task:
        flags.append(some_of(rng, [["--loss0=-1 --loss1 0.5"]]))
    # A deferred penalty is as large for an error of one bit as for any, and dr has many such.
    if "--l1" in flags[1] and re.search("type dr|cover|multilabel", " ".join([*flags, explorer])):
        flags[1] = ""
    return RandomDecisions(rng, task, " ".join([*flags, explorer]))


def read_decisions(path):
    """Each line of -p as its words, with a list as a dict, since near ties may swap places."""
    return [
        [
            {name: float(value) for name, value in (each.split(":") for each in word.split(","))}
            if ":" in word
            else word
            for word in line.split(" ")
        ]
        for line in Path(path).read_text().split("\n")
    ]


def assert_same_decisions(ours, theirs):
    ours, theirs = read_decisions(ours), read_decisions(theirs)
    assert len(ours) == len(theirs) > 1
    for number, (own, other) in enumerate(zip(ours, theirs, strict=True), 1):
        close = [
            pytest.approx(word, rel=1e-4, abs=1e-4) if isinstance(word, dict) else word
            for word in other
        ]
        assert own == close, f"line {number}"
