"""Random commands that VW and vwlite both take, with random examples to suit them.

Whatever docs/compatibility.md lists as a deliberate difference is kept out.
"""

import random
import shlex
from dataclasses import dataclass

NAMESPACES = ["a", "ab", "b", "c", "user", "7", "é", "", ""]
NAMES = ["x", "y", "price", "k=v", "hello", "help", "3", "007", "4294967301", "-1", "1.0", "né"]
# Short binary fractions, which VW's inexact reader of numbers gets right.
VALUES = ["", "", "", "", ":2", ":0.5", ":-1", ":1.5", ":0", ":-0.5", ":red"]
LEARNERS = {
    "default": [
        "",
        "-l 0.25",
        "--power_t 0.25",
        "--initial_t 2",
        "--l1 0.0005",
        "--l2 0.005",
        "--l1 0.0002 --l2 0.002",
        "--adaptive --normalized",
        "-C 0.5",
    ],
    "sgd": ["--sgd -l 0.01", "--sgd -l 0.01 --initial_t 4", "--sgd -l 0.005 --power_t 0"],
    "adaptive": ["--adaptive -l 0.02", "--adaptive --invariant -l 0.5 --initial_t 1"],
    "normalized": ["--normalized -l 0.1", "--normalized --invariant -l 0.5 --power_t 0.75"],
    "invariant": ["--invariant -l 0.5", "--invariant -l 0.25 --l2 0.001"],
    "ftrl": [
        "--ftrl --ftrl_alpha 0.125",
        "--ftrl --ftrl_alpha 0.05 --ftrl_beta 0.5",
        "--ftrl --ftrl_alpha 0.1 --l1 0.5 --l2 1",
    ],
    "pistol": ["--pistol", "--pistol --ftrl_alpha 2 --ftrl_beta 0.25"],
    "coin": ["--coin", "--coin --ftrl_alpha 1 --ftrl_beta 2"],
}
LOSSES = {  # and the labels of each
    "logistic": ["-1", "1"],
    "hinge": ["-1", "1"],
    "squared": ["-1.5", "0", "0.5", "2"],
    "classic": ["-1", "0.5", "1"],
    "quantile --quantile_tau 0.25": ["-1.5", "0", "0.5", "2"],
    "expectile --expectile_q 0.25": ["-1.5", "0", "0.5", "2"],
    "poisson": ["0", "1", "2"],
}
FEATURE_FLAGS = [  # at most one is drawn from each list
    ["-b 5", "-b 10", "-b 20"],
    ["-q ab", "-q ba -q aa", "-q a:", "-q ::", r"-q 'a\x20'", "-q ab -q ba", "-q u7"],
    ["--cubic abc", "--cubic aba", "--interactions abcu", "--interactions bc"],
    ["--permutations"],
    ["--leave_duplicate_interactions"],
    ["--ngram 2", "--ngram a3", "--ngram 2 --skips 1", "--ngram 3 --ngram b2 --skips a2"],
    ["--affix +2a", "--affix=-3b,1", "--affix +1u,-2u"],
    ["--ignore c", "--ignore b --ignore a", "--keep abu", "--keep b --keep c"],
    ["--ignore_linear a", "--ignore_linear ub"],
    ["--redefine a:=cu", "--redefine :=b", "--redefine b:=: --redefine c:=a"],
    ["--hash all"],
    ["--hash_seed 7", "--hash_seed 4000000000"],
    ["--noconstant"],
]
RUN_FLAGS = [
    ["--passes 2 --holdout_off", "--passes 3 --holdout_period 4", "--holdout_after 20"],
    ["--examples 25"],
    ["--sparse_weights"],
    ["--initial_weight 0.125"],
]


@dataclass
class RandomRun:
    rng: random.Random
    model_flags: str  # the learner, the loss and the features
    output_flags: str
    labels: list[str]
    classes: int

    def lines(self, count=40, unlabelled=True):
        unlabelled &= not self.classes  # VW counts such a line as an error of --oaa
        return "".join(self._line(unlabelled and index > 0) for index in range(count))

    def _line(self, may_lack_label):
        rng = self.rng
        head = rng.choice(self.labels) + rng.choice(["", "", "", " 2", " 0.5"])
        if may_lack_label and rng.random() < 0.05:
            head = ""
        segments = []
        for space in rng.choices(NAMESPACES, k=rng.randint(1, 4)):
            features = [
                name + rng.choice(VALUES) for name in rng.choices(NAMES, k=rng.randrange(4))
            ]
            # VW warns of a scale that ends a line, and its wheel can crash or hang on a warning.
            scale = rng.choice(["", "", "", ":0.5"]) if space and features else ""
            segments.append(" ".join([f"|{space}{scale}", *features]))
        tag = rng.choice(["", "", "'tag ", "tag"])
        return f"{head} {tag}{' '.join(segments)}".lstrip() + "\n"


def some_of(rng, groups, share=0.2):
    return " ".join(rng.choice(group) for group in groups if rng.random() < share)


def random_run(seed, learner=None):
    rng = random.Random(f"{seed} {learner}")
    learner = learner or rng.choice(list(LEARNERS))
    classes = rng.choice([0, 0, 0, 2, 3, 9])
    losses = ["logistic"] if classes else list(LOSSES)
    if learner == "pistol":  # which is chaotic where the slope has no bound
        losses = [loss for loss in losses if loss.startswith(("logistic", "hinge", "quantile"))]
    loss = rng.choice(losses)
    features = FEATURE_FLAGS
    if learner == "invariant":  # where VW sizes the step for features that it then does not move
        features = [group for group in features if "--ignore_linear" not in group[0]]
    flags = [rng.choice(LEARNERS[learner]), f"--loss_function {loss}", some_of(rng, features)]
    if classes:
        first = rng.choice([0, 1, 1, None])
        labels = [f"c{n}" if first is None else str(first + n) for n in range(classes)]
        numbering = {0: "--indexing 0", 1: "", None: f"--named_labels {','.join(labels)}"}
        flags += [f"--oaa {classes}", numbering[first]]
        output = rng.choice(["--scores", "--probabilities"])
    else:
        labels, output = LOSSES[loss], ""
        endings = ["--link logistic", "--link glf1", "--min_prediction -0.5 --max_prediction 1"]
        flags.append(some_of(rng, [endings + ["--binary"] * (loss == "logistic")], 0.4))
    return RandomRun(rng, shlex.join(shlex.split(" ".join(flags))), output, labels, classes)
