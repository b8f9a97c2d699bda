"""Every option, declared once. Flags, Python keywords, model files and the manual follow."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace

from vwlite.core.limits import MAX_ACTIONS, MAX_CLASSES, MAX_POLICIES
from vwlite.core.typing import Any, NoReturn
from vwlite.options.option import Kind, Option, Section
from vwlite.registry.explorers import DEFAULT_EXPLORER, EXPLORERS, NO_EXPLORER, ExplorerSpec
from vwlite.registry.losses import LOSSES, LossSpec
from vwlite.registry.readers import READERS
from vwlite.registry.rules import DEFAULT_RULE, RULE_FLAGS, RULES, RuleSpec
from vwlite.registry.tasks import DEFAULT_TASK, TASKS, TaskSpec

Options = Mapping[str, Any]  # unchecked values, by the long names of their options

INPUT = Section("Input", Kind.PER_RUN)
AUTO = Section("Choices made from the data", Kind.PER_RUN)
TABLES = Section("Tables", Kind.FIXED)
OUTPUT = Section("Predictions and display", Kind.PER_RUN)
MODELS = Section("Models", Kind.PER_RUN)
FEATURES = Section("Features", Kind.FIXED)
LEARNER = Section("Learner", Kind.FIXED)
RATES = Section("Rates and penalties", Kind.TUNABLE)
LOSS = Section("Loss and link", Kind.TUNABLE)
CLASSES = Section("Classes", Kind.FIXED)
COSTS = Section("Costs, and several labels", Kind.FIXED, stored_if_set=True)
BANDITS = Section("Bandits", Kind.FIXED, stored_if_set=True)
EXPLORATION = Section("Exploration", Kind.TUNABLE, stored_if_set=True)
LOGS = Section("Bandit logs as tables", Kind.FIXED, stored_if_set=True)
PASSES = Section("Passes and holdout", Kind.PER_RUN)
TUNING = Section("Tuning", Kind.PER_RUN)
SENSITIVITY = Section("Confidence and active learning", Kind.PER_RUN)
DAEMON = Section("Daemon", Kind.PER_RUN)
CLUSTER = Section("Cluster and merging", Kind.PER_RUN)
ACCEPTED = Section("Accepted for VW's sake, with no effect", Kind.PER_RUN)

SELECTORS = ("centred", "active", "cyclic", "shuffle", "random", "greedy", "thrifty")
UNIFORM = "uniform"  # as --propensity takes it, in the place of a column
LINKS = ("identity", "logistic", "glf1", "poisson")
MODEL_OUTPUTS = ("final_regressor", "readable_model", "invert_hash", "weights_table", "export_vw")
PREDICTION_OUTPUTS = ("predictions", "raw_predictions")
ALL_PREDICTION_OUTPUTS = (*PREDICTION_OUTPUTS, "predictions_table")
METRICS_OUTPUTS = ("metrics_file", "report")
ALL_OUTPUTS = (*MODEL_OUTPUTS, *ALL_PREDICTION_OUTPUTS, *METRICS_OUTPUTS)
SHOW_NAMES = ("audit", "invert_hash", "weights_table", "top_features", "top_columns")
INTERACTIONS = ("quadratic", "cubic", "interactions")
LETTER_SETS = ("ignore", "keep", "ignore_linear")
STORED_CONVENTIONS = ("thousands_comma", "thousands_point", "date_order")  # that a table shows
SAMPLE_CHOICES = ("auto", "standardize_label", "piecewise", "find_crosses")
CHOICES = (*SAMPLE_CHOICES, "find_classes")
_CROSSES = (*INTERACTIONS, "cross", "sweep")


# fmt: off
class Config:
    """Holds the settings that `resolve_config` has checked. An option's name is its long flag."""

    data: tuple[str, ...] = INPUT(
        (), "Read examples from FILE (.gz, .bz2, .xz and .zst too); bare arguments do the same.",
        short="d", metavar="FILE", shown_default="standard input")
    compressed: bool = INPUT(False, "The input is compressed although no file name says so.")
    csv: bool = INPUT(False, "The input is CSV or TSV, although no file name says so.")
    parquet: bool = INPUT(False, "The input is Parquet.")
    json: bool = INPUT(False, "The input has a JSON object on each line: a table's row, or VW's.")
    dsjson: bool = INPUT(False, "The input is VW's dsjson, a log of decisions.")
    libsvm: bool = INPUT(False, "The input is libsvm's `label index:value ...`.")
    fasttext: bool = INPUT(False, "The input is fastText's `__label__name word word ...`.")
    vw_text: bool = INPUT(False, "The input is VW text, whatever its name says.")
    line_format: str = INPUT(
        "", "The format of the lines that a model was trained on; training sets it.",
        choices=("", "libsvm", "fasttext"), kind=Kind.TUNABLE, stored_if_set=True)
    encoding: str = INPUT(
        "", "The input's character encoding, such as cp1252 or utf-16.", metavar="NAME",
        shown_default="UTF-8")
    skip_bad_lines: bool = INPUT(False, "Leave out lines that would stop the run, and count them.")
    examples: int | None = INPUT(None, "End each pass after N examples.", at_least=1)
    cache: bool = INPUT(False, "Keep the parsed examples in FILE.cache for later runs.", short="c")
    cache_file: str | None = INPUT(None, "Keep them in this file instead.", metavar="FILE")
    kill_cache: bool = INPUT(
        False, "Rebuild the cache, whatever it holds.", short="k", needs=("cache", "cache_file"))
    threads: int | None = INPUT(
        None, "Threads that parse and learn. Results do not depend on it.",
        at_least=1, at_most=256, shown_default="the usable cores, up to 8")
    allow_save_paths: bool = INPUT(False, "Let a line `save_PATH` write the model to PATH.")

    auto: bool = AUTO(
        False, "Choose the task, the features, the rate and the passes, on held-out rows.")
    find_classes: bool = AUTO(False, "Take the labels as classes, and count them for --oaa.")
    standardize_label: bool = AUTO(False, "Measure --label_mean and --label_scale.")
    piecewise: tuple[str, ...] = AUTO(
        (), "Learn a curve for each of these numbers, or for `all`, by choosing each --view.",
        metavar="COLUMNS")
    find_crosses: bool = AUTO(False, "Search for each --cross that helps on held-out rows.")

    label: str = TABLES(
        "", "The column to predict, by name or by position from 1.", metavar="COLUMN")
    weight: str = TABLES("", "The column of importances.", metavar="COLUMN")
    tag: str = TABLES(
        "", "The column to write beside each prediction; with -i, also one that was dropped.",
        metavar="COLUMN", kind=Kind.TUNABLE)
    drop: tuple[str, ...] = TABLES(
        (), "Columns to leave out, as in `id,hour`, `2-14` or `all` (others).", metavar="COLUMNS")
    numeric: tuple[str, ...] = TABLES((), "Columns of numbers.", metavar="COLUMNS")
    categorical: tuple[str, ...] = TABLES((), "Columns of categories.", metavar="COLUMNS")
    text: tuple[str, ...] = TABLES((), "Columns to split into words.", metavar="COLUMNS")
    bucket: tuple[str, ...] = TABLES(
        (), "Columns of counts, to put in log-scale buckets.", metavar="COLUMNS")
    date: tuple[str, ...] = TABLES(
        (), "Columns of dates or times, which give the day, weekday, month and hour.",
        metavar="COLUMNS", stored_if_set=True)
    date_order: str = TABLES(
        "", "Whether the day or the month is first in 01/02/2024.", choices=("", "dmy", "mdy"),
        shown_default="found in the file", kind=Kind.TUNABLE, stored_if_set=True)
    time_zone: tuple[str, ...] = TABLES(
        (), "`COLUMN=local` or `COLUMN=utc`, to warn of times of the other kind; or `any`.",
        metavar="ZONE", shown_default="found in the file", kind=Kind.TUNABLE, stored_if_set=True)
    missing: tuple[str, ...] = TABLES(
        (), "A further way in which a cell says that it is missing.", metavar="WORD",
        kind=Kind.TUNABLE, stored_if_set=True)
    positive: str = TABLES(
        "", "Which of two label words is positive.", metavar="WORD",
        shown_default="the later in sorted order")
    columns: tuple[str, ...] = TABLES(
        (), "The whole schema, a column at a time, in place of the options above.",
        metavar="ROLE:NAME", shown_default="inferred")
    label_words: tuple[str, ...] = TABLES(
        (), "Each class's word in turn, or the negative and the positive one.",
        metavar="WORD", shown_default="found in the table", kind=Kind.TUNABLE)
    categories_by_value: bool = TABLES(
        False, "Name a category by its value, so that `true` is `1` and a time has no unit.",
        shown_default="if the table has such categories", stored_if_set=True)
    value_columns: tuple[str, ...] = TABLES(
        (), "Do the same for just this column.", metavar="NAME",
        shown_default="such a column that -i adds", stored_if_set=True)
    header: bool = TABLES(True, "Whether CSV has a row of column names.", kind=Kind.TUNABLE)
    csv_no_file_header: bool = TABLES(False, "The same as --no_header.", kind=Kind.PER_RUN)
    csv_header: str = TABLES(
        "", "Names for the columns, in place of the file's.", metavar="NAME,NAME",
        kind=Kind.PER_RUN)
    csv_separator: str = TABLES(
        "", "The character between cells; \\t for a tab.", metavar="CHARACTER",
        shown_default="found in the file", kind=Kind.PER_RUN)
    bare_quotes: bool = TABLES(
        False, "In tab-separated text that could be read either way, keep quotes as text.",
        shown_default="found in the file", kind=Kind.TUNABLE, stored_if_set=True)
    decimal_comma: bool = TABLES(
        False, "Read 1,234 as a fraction, where nothing else in the input shows it is one.",
        kind=Kind.PER_RUN)
    thousands_comma: bool = TABLES(
        False, "Read 1,234 as a whole number, where nothing else in the input shows it is one.",
        kind=Kind.TUNABLE, stored_if_set=True)
    thousands_point: bool = TABLES(
        False, "Read 1.234 as a whole number, unless commas part the cells or a number such as "
        "3.75 shows otherwise. --thousands_comma overrides it.",
        shown_default="if the table has such numbers", kind=Kind.TUNABLE, stored_if_set=True)

    testonly: bool = OUTPUT(False, "Predict only; learn nothing.", short="t")
    predictions: str | None = OUTPUT(
        None, "Write a prediction for each example.", short="p", metavar="FILE")
    raw_predictions: str | None = OUTPUT(
        None, "Write the scores before clipping and link; under --oaa, after both, as in VW.",
        short="r", metavar="FILE")
    predictions_table: str | None = OUTPUT(
        None, "Write the predictions as a table: CSV, TSV, JSON Lines or Parquet, by the suffix.",
        metavar="FILE")
    with_columns: tuple[str, ...] = OUTPUT(
        (), "Give that table, or the daemon's answers, these columns of the input too.",
        metavar="COLUMNS", stored_if_set=True)
    top_classes: int | None = OUTPUT(
        None, "Add the N likeliest classes and their probabilities to --predictions_table.",
        at_least=1, at_most=1000)
    audit: bool = OUTPUT(
        False, "Print each example's features and weights on standard output.", short="a")
    progress: str = OUTPUT(
        "2.0", "Print a progress row every N examples or, given with a point, whenever their "
        "number has grown N-fold.", short="P", metavar="N")
    top_features: int | None = OUTPUT(
        None, "List the N features that matter most, by name.", at_least=1, at_most=10_000)
    top_columns: int | None = OUTPUT(
        None, "List the N columns, namespaces and crosses that matter most.",
        at_least=1, at_most=10_000)
    metrics_file: str | None = OUTPUT(None, "Write the metrics as JSON.", metavar="FILE")
    report: str | None = OUTPUT(
        None, "Write a page of metrics and charts; needs the `report` extra.", metavar="FILE.html")
    quiet: bool = OUTPUT(False, "Print only warnings and errors.")

    initial_regressor: str | None = MODELS(
        None, "Start from a model of vwlite's or VW's.", short="i", metavar="FILE")
    final_regressor: str | None = MODELS(None, "Save the model.", short="f", metavar="FILE")
    predict_only_model: bool = MODELS(False, "Save the weights without the learner's state.")
    matrix_width: int | None = MODELS(
        None, "The columns in the matrix of an estimator's `fit`, which `load` then expects.",
        at_least=1, kind=Kind.TUNABLE, stored_if_set=True)
    readable_model: str | None = MODELS(None, "Write the model as text.", metavar="FILE")
    invert_hash: str | None = MODELS(None, "Write it as text, with feature names.", metavar="FILE")
    weights_table: str | None = MODELS(
        None, "Write every weight by name, in a format of --predictions_table.", metavar="FILE")
    export_vw: str | None = MODELS(None, "Write a model that VW can load.", metavar="FILE")
    save_per_pass: bool = MODELS(
        False, "Also save MODEL.1, MODEL.2, ... after each pass.", needs=("final_regressor",))
    checkpoint_every: int | None = MODELS(
        None, "Write MODEL.checkpoint every N examples, as well as on a signal or bad input.",
        at_least=1, needs=("final_regressor",))
    resume: bool = MODELS(False, "Resume from MODEL.checkpoint, if there is one.")
    preserve_performance_counters: bool = MODELS(
        False, "Carry on the loaded model's totals in the progress table and summary.")
    id: str = MODELS("", "A note to keep in the model.", kind=Kind.TUNABLE)
    sparse_weights: bool = MODELS(
        False, "Store only the slots in use, however many they are.", kind=Kind.TUNABLE)

    bit_precision: int = FEATURES(18, "The table has 2^N slots.", short="b", at_least=1, at_most=32)
    hash: str = FEATURES(
        "strings", "With `strings`, a name of digits is its own number.",
        choices=("strings", "all"))
    hash_seed: int = FEATURES(0, "The seed of the hash.", at_least=0, at_most=2**32 - 1)
    chain_hash: bool = FEATURES(
        False, "In VW's JSON, hash a string as name:text, and not joined to its key.",
        stored_if_set=True)
    mark_missing: bool = FEATURES(
        False, "Give a missing cell, or a number that is nan, a feature of its own.",
        stored_if_set=True)
    noconstant: bool = FEATURES(False, "Add no constant feature.")
    quadratic: tuple[str, ...] = FEATURES(
        (), "Cross two namespaces, by their first letters; `:` stands for any.",
        short="q", metavar="AB")
    cubic: tuple[str, ...] = FEATURES((), "Cross three namespaces.", metavar="ABC")
    interactions: tuple[str, ...] = FEATURES((), "Cross any number of namespaces.", metavar="AB...")
    cross: tuple[str, ...] = FEATURES(
        (), "Cross namespaces by their full names.", metavar="NAME,NAME")
    permutations: bool = FEATURES(
        False, "Within one namespace, cross in both orders.", needs=_CROSSES)
    leave_duplicate_interactions: bool = FEATURES(False, "Keep both `ab` and `ba`.", needs=_CROSSES)
    ngram: tuple[str, ...] = FEATURES(
        (), "Add n-grams up to length N; `aN` for namespace a alone.", metavar="N")
    skips: tuple[str, ...] = FEATURES(
        (), "Let n-grams skip up to N features; `aN` likewise.", metavar="N")
    view: tuple[str, ...] = FEATURES(
        (), "Replace a number with features of its size; --piecewise sets it.",
        metavar="NAME@KIND:NUMBERS", stored_if_set=True)
    word_pairs: tuple[str, ...] = FEATURES(
        (), "Add each pair of adjacent words, in these columns or namespaces.", metavar="NAME",
        stored_if_set=True)
    char_ngrams: tuple[str, ...] = FEATURES(
        (), "Add the runs of 3 to 5 characters in each word, likewise.", metavar="NAME",
        stored_if_set=True)
    text_norm: float = FEATURES(
        0.0, "Count a text's features once each, and scale them to this length.", at_least=0,
        stored_if_set=True)
    affix: str = FEATURES("", "Add prefixes and suffixes of names.", metavar="+2a,-3b")
    ignore: tuple[str, ...] = FEATURES((), "Drop these namespaces.", metavar="LETTERS")
    keep: tuple[str, ...] = FEATURES((), "Drop all other namespaces.", metavar="LETTERS")
    ignore_linear: tuple[str, ...] = FEATURES(
        (), "Use these namespaces only in interactions.", metavar="LETTERS")
    redefine: tuple[str, ...] = FEATURES((), "Treat namespaces X and Y as N.", metavar="N:=XY")

    ftrl: bool = LEARNER(False, "FTRL-Proximal. With no learner flag: VW's default update.")
    pistol: bool = LEARNER(False, "PiSTOL, which needs no learning rate.")
    coin: bool = LEARNER(False, "Coin betting, which needs no learning rate and no scaling.")
    sgd: bool = LEARNER(False, "The default update, with only the parts that are named.")
    adaptive: bool = LEARNER(False, "Give each slot its own rate.")
    normalized: bool = LEARNER(False, "Undo each feature's scale.")
    invariant: bool = LEARNER(False, "Take importance-invariant steps.")
    random_seed: int = LEARNER(
        0, "The seed of every random choice. Without it, a table's drawn actions do not repeat.",
        at_least=0, kind=Kind.TUNABLE)
    adagrad: bool = LEARNER(False, "Mini-batch AdaGrad with lazy L1 and L2 penalties.")
    pegasos: bool = LEARNER(False, "Pegasos, for support vector machines.")
    decay_sgd: bool = LEARNER(False, "Stochastic gradient descent with weight decay.")
    coord_descent: bool = LEARNER(False, "Elastic-net coordinate descent, with the data in memory.")
    initial_weight: float = LEARNER(0.0, "Every weight starts here.")
    constant: float = LEARNER(0.0, "The constant's weight starts here.", short="C")
    initial_t: float = LEARNER(
        0.0, "The example weight at which the rate's decay starts.", at_least=0,
        shown_default="0; 1 if neither adaptive nor normalized")

    ftrl_alpha: float = RATES(
        0.5, "The FTRL family's alpha. VW 8's --ftrl is --ftrl_alpha 0.005 --ftrl_beta 0.1.",
        above=0, shown_default="ftrl 0.5, pistol 1, coin 4")
    ftrl_beta: float = RATES(
        1.0, "The FTRL family's beta.", at_least=0,
        shown_default="ftrl 1, pistol 0.5, coin 1")
    learning_rate: float = RATES(
        0.5, "The learning rate.", short="l", at_least=0,
        shown_default="0.5, or the learner's")
    power_t: float = RATES(
        0.5, "The power by which the rate decays.", at_least=0, shown_default="0.5; decay_sgd 0")
    decay_learning_rate: float = RATES(1.0, "Multiply the rate by this after each pass.", above=0)
    l1: float = RATES(0.0, "The L1 penalty.", at_least=0)
    l2: float = RATES(
        0.0, "The L2 penalty.", at_least=0,
        shown_default="0; pegasos 0.001, decay_sgd and coord_descent 0.0001")
    batch_size: int = RATES(1, "Examples per update.", at_least=1)
    adagrad_eps: float = RATES(1e-4, "Added to AdaGrad's divisor.", above=0)
    max_norm: float = RATES(
        0.0, "Keep the weights' norm within this; 0 for no bound.", at_least=0,
        shown_default="pegasos 1/sqrt(l2), decay_sgd 0")
    bias_rate: float = RATES(
        0.01, "The bias's share of the rate.", at_least=0,
        shown_default="0.01 for logistic and hinge loss, else 1")
    feature_selector: str = RATES(
        "active", "Which features a round of coordinate descent visits.", choices=SELECTORS,
        shown_default="centred")  # which the rule sets, so that other learners' models stay alike
    selector_top_k: int = RATES(
        0, "How many features greedy and thrifty pick; 0 for all.", at_least=0)
    cd_rounds: int = RATES(100, "The most rounds in this run.", at_least=1)
    cd_tol: float = RATES(1e-4, "Stop this close to the optimum; 0 runs every round.", at_least=0)

    loss_function: str = LOSS(
        "squared", "The loss to minimise.", choices=tuple(LOSSES),
        shown_default="squared; pegasos hinge")
    quantile_tau: float = LOSS(0.5, "The quantile to learn.", above=0, at_most=1)
    expectile_q: float | None = LOSS(None, "The expectile to learn.", above=0, at_most=0.5)
    logistic_min: float | None = LOSS(
        None, "The label that is wholly negative; giving it allows labels in between.")
    logistic_max: float | None = LOSS(None, "The label that is wholly positive.")
    negative_label: int | None = LOSS(
        None, "What --predictions_table calls the negative class.", at_least=-1, at_most=0,
        shown_default="as in the training table; else -1", stored_if_set=True)
    link: str = LOSS("identity", "Applied to predictions; `logistic` gives probabilities.",
                     choices=LINKS)
    binary: bool = LOSS(False, "Predict -1 or 1, and report the error rate.")
    min_prediction: float | None = LOSS(
        None, "Clip scores from below.", shown_default="the least label so far")
    max_prediction: float | None = LOSS(
        None, "Clip scores from above.", shown_default="the greatest label so far")
    label_mean: float = LOSS(
        0.0, "Subtract this from the label before learning it.", kind=Kind.FIXED,
        stored_if_set=True, needs=("label_scale",))
    label_scale: float = LOSS(
        0.0, "Learn the label in units of this; predictions stay in its own.", at_least=0,
        shown_default="none", kind=Kind.FIXED, stored_if_set=True)
    classweight: tuple[str, ...] = LOSS(
        (), "Multiply importances, by label, when training.", metavar="-1:3,1:0.5")

    oaa: int | None = CLASSES(
        None, "Learn N classes, one against all.", at_least=2, at_most=MAX_CLASSES)
    multinomial: bool = CLASSES(
        False, "Learn the classes together, by softmax, for better probabilities.",
        stored_if_set=True)
    named_labels: str = CLASSES("", "The labels are these words.", metavar="cat,dog")
    indexing: int | None = CLASSES(
        None, "Whether classes count from 0 or 1.", at_least=0, at_most=1, needs=("oaa", "csoaa"),
        shown_default="as the labels do")
    class_values: tuple[str, ...] = CLASSES(
        (), "What each class is in Python, as JSON; `VWClassifier.save` sets it.",
        metavar="VALUE", kind=Kind.TUNABLE, stored_if_set=True)
    probabilities: bool = CLASSES(False, "Predict each class's probability.", kind=Kind.PER_RUN)
    scores: bool = CLASSES(False, "Predict each class's score.", kind=Kind.PER_RUN)

    multilabel_oaa: int | None = COSTS(
        None, "Learn N classes, of which an example may have several, as in `0,2,5`.",
        at_least=2, at_most=MAX_CLASSES)
    csoaa: int | None = COSTS(
        None, "Choose the cheapest of N classes, from labels such as `1:0.5 2:0`.",
        at_least=2, at_most=MAX_CLASSES)
    csoaa_ldf: str = COSTS(
        "", "Choose the cheapest line of an event: by regression (m), or classification (mc).",
        choices=("", "m", "multiline", "mc", "multiline-classifier"))
    csoaa_rank: bool = COSTS(False, "Predict a ranking of the lines.", kind=Kind.TUNABLE)
    cs_absolute_loss: bool = COSTS(
        False, "Report the chosen class's cost, without taking off the least.", kind=Kind.TUNABLE)

    cb_explore_adf: bool = BANDITS(
        False, "Learn from logged events, and give each action a probability.", kind=Kind.TUNABLE)
    cb_adf: bool = BANDITS(
        False, "Learn from logged events, and predict the best action.", kind=Kind.TUNABLE)
    cb_explore: int | None = BANDITS(
        None, "As --cb_explore_adf, from single lines and N fixed actions.",
        at_least=1, at_most=MAX_ACTIONS)
    cb: int | None = BANDITS(None, "As --cb_adf, likewise.", at_least=1, at_most=MAX_ACTIONS)
    cb_type: str = BANDITS(
        "mtr", "How the logged cost becomes labels to learn.", choices=("mtr", "ips", "dr", "dm"))
    clip_p: float = BANDITS(
        0.0, "Learn as if no logged probability were below this.", at_least=0, at_most=1,
        kind=Kind.TUNABLE)
    rank_all: bool = BANDITS(
        False, "Without exploration, predict every action's score.", kind=Kind.TUNABLE)
    cbify: int | None = BANDITS(
        None, "Simulate a bandit, on labels that are N classes.", at_least=2, at_most=MAX_ACTIONS)
    cbify_cs: bool = BANDITS(False, "Simulate it on the labels of --csoaa.", kind=Kind.TUNABLE)
    loss0: float = BANDITS(0.0, "The simulated cost of the right class.", kind=Kind.TUNABLE)
    loss1: float = BANDITS(1.0, "The cost of a wrong class under --cbify.", kind=Kind.TUNABLE)
    flip_loss_sign: bool = BANDITS(False, "Negate --loss0 and --loss1.", kind=Kind.TUNABLE)

    epsilon: float | None = EXPLORATION(
        None, "The probability that is spread evenly over all actions.", at_least=0, at_most=1,
        shown_default="0.05; 0 with another explorer")
    first_only: bool = EXPLORATION(False, "Give a tie's whole probability to its first action.")
    first: int | None = EXPLORATION(None, "Choose at random until N are learned.", at_least=0)
    softmax: bool = EXPLORATION(False, "Give probabilities by a softmax of the scores.")
    lambda_: float = EXPLORATION(1.0, "The softmax's sharpness.")
    squarecb: bool = EXPLORATION(False, "SquareCB: explore the actions that are nearly the best.")
    gamma_scale: float = EXPLORATION(10.0, "A higher value explores less.", at_least=0)
    gamma_exponent: float = EXPLORATION(0.5, "How fast exploration falls off.", at_least=0)
    elim: bool = EXPLORATION(False, "Have SquareCB explore only what RegCB would.")
    regcb: bool = EXPLORATION(False, "RegCB: explore the actions that may yet be the best.")
    regcbopt: bool = EXPLORATION(False, "Choose the action whose cost may be the least.")
    cb_mellowness: float | None = EXPLORATION(
        None, "The width of RegCB's bounds; --mellowness sets it.", above=0,
        shown_default="0.1; --elim 0.001")
    cb_min_cost: float = EXPLORATION(0.0, "The least cost that RegCB expects.")
    cb_max_cost: float = EXPLORATION(1.0, "The greatest.")
    bag: int | None = EXPLORATION(
        None, "Let N policies vote, each learned from a resample.",
        at_least=1, at_most=MAX_POLICIES, kind=Kind.FIXED)
    greedify: bool = EXPLORATION(False, "Let the first of them learn every example once.")
    cover: int | None = EXPLORATION(
        None, "Let N policies vote, each learned to differ from those before it.",
        at_least=1, at_most=MAX_POLICIES, kind=Kind.FIXED)
    psi: float = EXPLORATION(1.0, "How much they are to differ.", at_least=0)
    nounif: bool = EXPLORATION(False, "Give no probability to an action that has no vote.")

    action: str = LOGS(
        "", "The column of what was shown. It implies --cb_explore_adf.", metavar="COLUMN")
    reward: str = LOGS("", "The column of rewards, such as clicks.", metavar="COLUMN")
    cost_column: str = LOGS("", "The column of costs, in its place.", metavar="COLUMN")
    propensity: str = LOGS(
        "", "The column of the shown action's probability, or `uniform`.", metavar="COLUMN")
    action_table: str | None = LOGS(
        None, "A table with a row of features for each action; with -i, it replaces the model's.",
        metavar="FILE", kind=Kind.PER_RUN)
    action_words: tuple[str, ...] = LOGS(
        (), "Each action's word in turn.", metavar="WORD", shown_default="found in the tables",
        kind=Kind.TUNABLE)
    action_columns: tuple[str, ...] = LOGS(
        (), "The schema of the actions' table.", metavar="ROLE:NAME", shown_default="inferred")
    action_rows: str = LOGS(
        "", "Its rows, hashed and in base64; training sets it.", kind=Kind.TUNABLE)

    passes: int = PASSES(1, "Passes over the data. More than one turns holdout on.", at_least=1)
    holdout_period: int = PASSES(10, "Hold out every Nth example.", at_least=2)
    holdout_after: int = PASSES(0, "Hold out all but the first N examples.", at_least=0)
    holdout_off: bool = PASSES(False, "Hold out nothing.")
    weigh_holdout: bool = PASSES(
        False, "Apply --classweight to the held-out examples too.", needs=("classweight",))
    early_terminate: int = PASSES(
        3, "Stop after N passes without a better holdout loss.", at_least=0)
    validation: str | None = PASSES(
        None, "Score this file after each pass, and stop early by it; nothing is held out.",
        metavar="FILE")
    shuffle: bool = PASSES(False, "Learn each pass in a new random order; see --random_seed.")

    sweep: tuple[str, ...] = TUNING(
        (), "Train every combination of values in one read, and keep the best.",
        metavar="NAME=A,B,...")
    tune: bool = TUNING(False, "A built-in sweep over learners and their rates.")

    confidence: bool = SENSITIVITY(False, "Write a confidence after each prediction.")
    confidence_after_training: bool = SENSITIVITY(
        False, "Measure it after the update.", needs=("confidence",))
    active: bool = SENSITIVITY(False, "Active learning; needs --simulation.")
    simulation: bool = SENSITIVITY(
        False, "Learn only the labels that an active learner would ask for.", needs=("active",))
    mellowness: float = SENSITIVITY(
        1.0, "A higher value asks for more labels; for RegCB, see --cb_mellowness.", above=0,
        needs=("active", "cb_mellowness"))

    daemon: bool = DAEMON(False, "Answer lines over TCP: VW text or, for a table's model, JSON.")
    host: str = DAEMON("127.0.0.1", "The address to listen on.", needs=("daemon",))
    port: int = DAEMON(
        26542, "The port; 0 for any free one.", at_least=0, at_most=65535, needs=("daemon",))
    port_file: str | None = DAEMON(
        None, "Write the port here, once it is open.", metavar="FILE", needs=("daemon",))
    pid_file: str | None = DAEMON(
        None, "Write the process's id here.", metavar="FILE", needs=("daemon",))
    foreground: bool = DAEMON(False, "Do not go into the background.", needs=("daemon",))
    num_children: int | None = DAEMON(
        None, "Ignored: one process serves every connection.", at_least=0, needs=("daemon",))
    no_daemon: bool = DAEMON(False, "Ignore --daemon.")

    cluster: str | None = CLUSTER(
        None, "Train or score on Dask: `local:N` workers, or a scheduler's address.",
        metavar="ADDRESS")
    shard_size: int = CLUSTER(
        256 << 20, "Cut an uncompressed file into shards of about N bytes.", at_least=1,
        needs=("cluster",))
    sync_every: int | None = CLUSTER(
        None, "Merge after every N examples of each shard, as well as after each pass.",
        at_least=1, needs=("cluster",))
    merge: tuple[str, ...] = CLUSTER((), "Merge these models into -f.", metavar="FILE")

    save_resume: bool = ACCEPTED(False, "Models resume by default.")
    strict_parse: bool = ACCEPTED(False, "Parsing is strict by default.")
    no_stdin: bool = ACCEPTED(False, "Standard input is read only if no file is given.")
    onethread: bool = ACCEPTED(False, "See --threads.")
    ring_size: int | None = ACCEPTED(None, "Queues size themselves.")
    example_queue_limit: int | None = ACCEPTED(None, "Queues size themselves.")
    per_model_save_load: bool = ACCEPTED(False, "Every class's state is saved.")
    # fmt: on

    given: frozenset[str] = frozenset()  # the options that the user named in this run
    decided: frozenset[str] = frozenset()  # those, and the ones that came from a model
    needs_names: bool = False  # of the features, although no option shows them
    added_columns: tuple[str, ...] = ()  # which this run has added to the model of -i
    is_action_table: bool = False  # the input is that, and `columns` is its schema
    byte_range: tuple[int, int] | None = None  # of the one file, where a shard is read
    stream_layout: Mapping[str, Any] | None = None  # of the table that a resumed stream began as

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Config does not change; use `replace`")

    def replace(self, **changes: Any) -> "Config":
        return Config(**vars(self) | changes)

    def with_defaults(self, defaults: Mapping[str, Any]) -> "Config":
        """Return a copy with defaults for the options that neither user nor model set."""
        open_ones = {name: value for name, value in defaults.items() if name not in self.decided}
        return self.replace(**open_ones, decided=self.decided | open_ones.keys())

    def select(self, *names: str) -> SimpleNamespace:
        """Return only the named settings, for a kernel that must depend on no others."""
        return SimpleNamespace(**{name: getattr(self, name) for name in names})

    def is_set(self, name: str) -> bool:
        """Return whether an option differs from its default."""
        return bool(getattr(self, name) != OPTIONS[name].default)

    def paths(self, names: Sequence[str]) -> dict[str, str]:
        """Return the paths of those of the named options that have one."""
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def stored(self) -> dict[str, Any]:
        """Return the settings that a model keeps."""
        return {
            name: getattr(self, name)
            for name, option in OPTIONS.items()
            if option.kind != Kind.PER_RUN and (self.is_set(name) or not option.stored_if_set)
        }

    @property
    def rule(self) -> RuleSpec:
        return RULES[next((name for name in RULE_FLAGS if getattr(self, name)), DEFAULT_RULE)]

    @property
    def implied_flags(self) -> tuple[str, ...]:
        """Return the default learner's flags, if they say no more than giving none would."""
        parts = ("adaptive", "normalized", "invariant")
        return parts if not self.sgd and all(getattr(self, part) for part in parts) else ()

    @property
    def task_option(self) -> str:
        """Return the option that chooses the task, if any does."""
        for name, task in TASKS.items():
            if getattr(self, name) and not (task.only_trains and self.testonly):
                return name
        return ""

    @property
    def task(self) -> TaskSpec:
        return TASKS.get(self.task_option, DEFAULT_TASK)

    @property
    def explorer_option(self) -> str:
        """Return the option that chooses the explorer, if any does."""
        return next(filter(self.is_set, EXPLORERS), "")

    @property
    def explorer(self) -> ExplorerSpec:
        if not self.task.explores:
            return NO_EXPLORER
        return EXPLORERS.get(self.explorer_option, DEFAULT_EXPLORER)

    @property
    def loss(self) -> LossSpec:
        return LOSSES[self.loss_function]

    @property
    def classes(self) -> int:
        """Return the number of classes or of fixed actions, or else 1."""
        option = self.task.class_option
        return int(getattr(self, option) or 1) if option else 1

    @property
    def class_indexing(self) -> int | None:
        """Return the first class's label, or None if it is 0 or 1 as the labels show."""
        task = self.task
        return self.indexing if "indexing" in task.options else int(not task.labels.has_several)

    @property
    def first_label(self) -> int:
        """Return the label of the class at the first position."""
        return int(self.class_indexing != 0)

    @property
    def outputs(self) -> int:
        """Return the number of linear models learned side by side, such as one per class."""
        if not self.task.has_policies:
            return self.classes
        if self.cover:  # VW's layout, which leaves some unused
            return (self.cover + 1) * (1 if self.cb_type == "ips" else 2)
        return (self.bag or 1) * self.models_per_policy

    @property
    def models_per_policy(self) -> int:
        return 2 if self.cb_type == "dr" else 1

    @property
    def output_bits(self) -> int:
        """Return the low bits of a slot that say which model it is of. Copies have their own."""
        return 0 if self.task.copies_lines else (self.outputs - 1).bit_length()

    @property
    def cost_range(self) -> tuple[float, float]:
        is_simulated = "loss0" in self.task.options
        return (self.loss0, self.loss1) if is_simulated else (self.cb_min_cost, self.cb_max_cost)

    @property
    def has_action_rows(self) -> bool:
        """Return whether a table's row is the shared line of an event, and the model the rest."""
        return bool(self.action) and self.task.is_multiline

    @property
    def uniform_probability(self) -> float:
        """Return the probability of every logged action, or 0 if each row has its own."""
        count = len(self.action_words) if self.has_action_rows else self.classes
        return 1 / max(count, 1) if self.propensity == UNIFORM else 0

    @property
    def label_names(self) -> list[str]:
        """Return the names of the classes, of which a table may have shown only some."""
        if self.named_labels:
            return self.named_labels.split(",")
        return list(self.label_words) if self.task.labels.has_classes else []

    @property
    def known_labels(self) -> list[str]:
        """Return the words that a label may be: the classes' names, or else a table's two."""
        return self.label_names or list(self.label_words)

    @property
    def known_classes(self) -> int:
        """Return how many classes can be predicted. Any after them are room for new words."""
        if self.task.has_policies:  # which explore every action, with a word or without
            return self.classes
        return min(len(self.label_names), self.classes) or self.classes

    @property
    def has_spare_classes(self) -> bool:
        """Return whether the classes have words from the data, and there is room for more."""
        return 0 < len(self.label_words) < self.classes

    @property
    def classifies(self) -> bool:
        """Return whether the single output stands for two classes."""
        return self.binary or self.loss.classifies

    @property
    def has_two_sides(self) -> bool:
        """Return whether the label is a number that is so used, or one of two words."""
        is_number = not (self.task.labels.has_classes or self.task.decides)
        return is_number and (self.classifies or bool(self.label_words))

    @property
    def has_rival_classes(self) -> bool:
        """Return whether one class of several wins, so that what their scores share is idle."""
        return self.known_classes > 1 and not self.task.labels.has_several

    @property
    def takes_named_rows(self) -> bool:
        """Return whether the daemon or a Workspace is handed rows by column name, and not lines."""
        return bool(self.columns or self.label or self.action) and not self.vw_text

    @property
    def has_soft_labels(self) -> bool:
        """Return whether logistic loss takes labels between the two extremes."""
        has_range = self.logistic_min is not None or self.logistic_max is not None
        return has_range and self.loss_function == "logistic"

    @property
    def logistic_labels(self) -> tuple[float, float]:
        """Return the labels that are wholly negative and wholly positive."""
        low, high = self.logistic_min, self.logistic_max
        return -1.0 if low is None else low, 1.0 if high is None else high

    @property
    def holds_out(self) -> bool:
        """Return whether passes are scored on examples that are not learned."""
        if self.validation is not None:
            return True
        by_round = self.solves_in_rounds and "holdout_period" in self.given
        return not self.holdout_off and (self.passes > 1 or self.holdout_after > 0 or by_round)

    @property
    def holds_out_apart(self) -> bool:
        """Return whether the held-out examples are the last, or a file of their own."""
        return self.holds_out and (self.holdout_after > 0 or self.validation is not None)

    @property
    def weighs_metrics(self) -> bool:
        """Return whether --classweight applies to the examples that are measured."""
        is_applied = not self.testonly and (self.weigh_holdout or not self.holds_out)
        return bool(self.classweight) and is_applied

    @property
    def holds_out_unweighted(self) -> bool:
        """Return whether some of the training data is held out without its --classweight."""
        is_unweighted = bool(self.classweight) and not (self.testonly or self.weighs_metrics)
        return is_unweighted and self.validation is None  # which may not have been sampled

    @property
    def solves_in_rounds(self) -> bool:
        """Return whether the run reads all its input before it learns."""
        return not (self.rule.is_online or self.testonly)

    @property
    def sweeps(self) -> bool:
        return bool(self.sweep or self.tune)

    @property
    def wants_names(self) -> bool:
        return any(map(self.is_set, SHOW_NAMES))

    @property
    def reads_names(self) -> bool:
        return self.wants_names or self.needs_names or bool(self.char_ngrams)

    @property
    def encodes(self) -> bool:
        """Return whether numbers or texts are turned into other features."""
        return bool(self.view or self.word_pairs or self.char_ngrams or self.text_norm)

    @property
    def has_word_labels(self) -> bool:
        """Return whether the labels of the input's format are words, whatever they look like."""
        return any(spec.has_word_labels and self.is_set(name) for name, spec in READERS.items())

    @property
    def chooses_from_sample(self) -> bool:
        return any(map(self.is_set, SAMPLE_CHOICES))

    @property
    def finds_task(self) -> bool:
        """Return whether the labels are yet to decide between a number and some classes."""
        is_told = self.classes > 1 or self.label_words or self.positive
        return (self.auto or self.find_classes) and not is_told

    @property
    def writes_metrics(self) -> bool:
        return bool(self.paths(METRICS_OUTPUTS))


def _collect_options() -> dict[str, Option]:
    """Return the options that Config declares, and leave their defaults in their place."""
    options = {}
    for attribute, annotation in Config.__annotations__.items():
        if isinstance(option := vars(Config)[attribute], Option):
            name = attribute.removesuffix("_")  # which a keyword of Python's needs
            types = getattr(annotation, "__args__", [annotation])  # with `...` if it repeats
            option.name, option.type, option.repeats = name, types[0], ... in types
            options[name] = option
            delattr(Config, attribute)
            setattr(Config, name, option.default)
    return options


OPTIONS = _collect_options()
LONG_NAMES = {option.short: name for name, option in OPTIONS.items() if option.short}
WITHOUT_NAMES = {name: OPTIONS[name].default for name in SHOW_NAMES}
