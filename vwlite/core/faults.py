"""The messages for bad lines: what is wrong, and the likely fix."""

from vwlite.core import batch as batches
from vwlite.core.batch import Batch
from vwlite.core.limits import MAX_FEATURES, MAX_INTERACTIONS

_MESSAGES = {
    "DESCRIBED": "{text}",
    "NO_BAR": (
        "the line {token} has no '|' before its features; "
        "for a table use --csv, and for 'label index:value' lines use --libsvm"
    ),
    "NUL_BYTE": (
        "a NUL byte, so this is not plain text; "
        "read UTF-16 with --encoding utf-16, and compressed data with --compressed"
    ),
    "LONE_CR": "a carriage return (CR) inside the line; lines must end in LF or CRLF",
    "TAB_IN_HEAD": "a tab in {token}; separate label, importance and tag with spaces",
    "LONG_HEAD": (
        "{token} is one word too many before the '|'; expected: label [importance [base]] ['tag]"
    ),
    "BAD_LABEL": (
        "the label {token} is not a number; remove a header row, write decimals with a point, "
        "and list labels that are words in --named_labels"
    ),
    "UNKNOWN_LABEL": (
        "the label {token} is not one of --named_labels, or of the words that were found; to add "
        "a class, train on a file that has it, under a large enough --oaa"
    ),
    "BAD_IMPORTANCE": (
        "the importance {token} is not a number of 0 or more; a tag begins with a quote (')"
    ),
    "BAD_BASE": "the base {token} is not a number; a tag begins with a quote (')",
    "BAD_SCALE": (
        "the namespace {token} needs a name and a number, as in |name:2; "
        "if it is a feature, put a space after the '|'"
    ),
    "BAD_VALUE": (
        "the value in {token} is not a number; "
        "write decimals with a point, and a category as name=text"
    ),
    "INFINITE": "the number in {token} is infinite or beyond float32 (3.4e38); rescale or drop it",
    "BAD_PAIR": "{token} is not a libsvm pair such as 12:0.5; for VW text use --vw_text",
    "NOT_BINARY": (
        "the label {label} is not 1, -1 or 0, as logistic loss, hinge loss and --binary need; "
        "a new model can take it as the positive one of two with --positive {label}, as one of "
        "more classes with --oaa, or as a soft label with --logistic_min and --logistic_max"
    ),
    "MIXED_NEGATIVES": (
        "the label {label}: both -1 and 0 occur as labels; use one of them for the negative class"
    ),
    "LABEL_OUT_OF_RANGE": (
        "the label {label} is outside the loss's range: --logistic_min to --logistic_max "
        "for logistic, 0 or more for poisson"
    ),
    "BAD_CLASS": (
        "the label {label} is not a class of this model; check --indexing, or raise --oaa, "
        "which works with -i too"
    ),
    "UNNAMED_CLASS": (
        "the label is a number where the model has words, "
        "or else is not one of --named_labels or the model's classes"
    ),
    "MIXED_INDEXING": (
        "the class {label}: classes count from 0 or from 1, but both 0 and K occur; "
        "raise --oaa by one, but a trained model that counts from 1 cannot gain a class 0"
    ),
    "BASE_WITH_CLASSES": "a third number before the '|'; --oaa takes: class [importance] ['tag]",
    "TOO_MANY_FEATURES": (
        f"more than {MAX_FEATURES:,} features after n-grams and interactions, which is the limit; "
        "cross fewer or smaller namespaces"
    ),
    "TOO_MANY_INTERACTIONS": (
        f"the wildcards make more than {MAX_INTERACTIONS:,} interactions of this example's "
        "namespaces, which is the limit; name the ones to cross"
    ),
    "OVERFLOW": (
        "this example overflows float32, so the model would not be finite; "
        "rescale large values, labels or importances, or use a smaller learning rate (-l); "
        "for a number or classes, --auto does both"
    ),
    "SEVERAL_LABELS": "{token} is a second label; for several to a row, give --multilabel_oaa K",
    "BAD_LOGGED_LABEL": "the label {token} is not action:cost:probability",
    "BAD_COST": "the cost in {token} is not a finite number",
    "BAD_PROBABILITY": "{token} has no probability above 0 and at most 1",
    "BAD_ACTION": "the action in {token} is not one of 1 to K, as --cb K or --cb_explore K needs",
    "SECOND_LABEL": (
        "a second label, where only one may be; put an empty line between examples of several lines"
    ),
    "TOUCHING_LABEL": (
        "{token} touches the '|', which would make it a tag; put a space after a label, or a "
        "quote (') before a tag"
    ),
    "BAD_SHARED": "{token} must be the word `shared` alone, in lower case, with a space after it",
    "LATE_SHARED": "a shared line within an example; put an empty line before it",
    "NO_ACTIONS": "the example has no action; each is a line after the shared one, or in `_multi`",
    "BAD_COST_LABEL": "the label {token} is not class:cost, or a class alone for prediction",
    "SOME_COSTS": "only some of the classes have a cost; give each one, or none",
    "UNKNOWN_CLASS": (
        "{token} is not a class of this model; check their count, --indexing and --named_labels. "
        "For sets of classes, a larger --multilabel_oaa works with -i too"
    ),
    "REPEATED_CLASS": (
        "a class comes twice in one example; if these are two, put an empty line between them"
    ),
    "BAD_CLASS_LIST": "the label {token} is not classes joined by commas, with no space: 0,2,5",
}
_FIELDS = (
    "{token} is in libffm's format, field:index:value; write each as VW text, '|field index:value'"
)
_SPECIAL_CASES = [  # a fault, what its token matches, and a message that says more
    ("NO_BAR", r".*__label__", "the line {token} is in fastText's format; give --fasttext"),
    ("NO_BAR", r"\S+ +\d+:\d+:", "the line " + _FIELDS),
    ("BAD_PAIR", r"\d+:\d+:", _FIELDS),
    (
        "BAD_LABEL",
        r"\d+(,\d+)+$",
        "the label {token} is not a number; write decimals with a point. If it lists several "
        "labels, as multi-label libsvm does, give --multilabel_oaa K",
    ),
    (
        "BAD_LABEL",
        r"shared$|\w+:[^:]+:[^:]+$",
        "the label {token} is a bandit's; give --cb_explore_adf or, for single lines, --cb K",
    ),
    ("NO_BAR", r'\{"', "the line {token} is JSON; give --json or --dsjson"),
]


def describe_fault(batch: Batch, index: int, fault: int) -> str:
    row = batch.describe(index)
    import re  # most runs need not import it

    name = next(name for name in _MESSAGES if getattr(batches, name) == fault)
    text = row["tag"].decode(errors="replace")
    special = (each for kind, like, each in _SPECIAL_CASES if kind == name and re.match(like, text))
    # repr keeps control bytes in the user's data from reaching a terminal.
    return next(special, _MESSAGES[name]).format(
        text=text, token=repr(text), label=f"{row['label']:g}"
    )
