"""A mutation fuzzer for everything that vwlite parses. `scripts/fuzz` runs it under sanitizers.

Whatever the bytes, the command must end with one of its own exit codes. Checksums are repaired
after mutation, so that the damage reaches the code behind them. Every case is also read as VW text,
by the fast path and by the general parser, which must agree.
"""

import faulthandler
import io
import json
import os
import random
import struct
import time
import zlib
from pathlib import Path

import click

from tests.fast_path import FIRST_LINE, assert_parsers_agree, plain_text
from tests.random_decisions import random_decisions
from tests.reference.records import random_record
from tests.support import random_lines, vwlite, write
from vwlite.formats.vw.layout import pack_header, read_header
from vwlite.readers.cache import MAGIC

PIECES = [
    *(bytes([byte]) for byte in b" \t\r\n:|'\",;.-+e019\0\x7f\x80\xff"),
    *(
        b"nan",
        b"inf",
        b"1e38",
        b"1e-45",
        b"save",
        b"\xef\xbb\xbf",
        b" |a ",
        b"9" * 40,
        b" x:1.5" * 9,
    ),
    *(struct.pack("<I", number) for number in (0, 1, 255, 2**31 - 1, 2**31, 2**32 - 1)),
    *(struct.pack("<f", number) for number in (1e38, -1e38, float("nan"), float("inf"), 1e-45)),
]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    31,
    2**31,
    2**64,
    1e39,
    float("nan"),
    "",
    "a",
    "::",
    [],
    {},
    ["a"],
]
ODD_VW_HEADERS = {
    "version": [(7, 6, 0), (8, 0, 2), (8, 7, 0), (8, 11, 0), (9, 0, 0), (99, 0, 0)],
    "bits": [0, 1, 4, 30, 31, 32, 33, 2**32 - 1],
    "score_range": [(1, -1), (0, 0), (-3e38, 3e38), (float("nan"), 1)],
    "ngram": [[b""], [b"0"], [b"a99"], [b"\xff2"], [b"2"] * 5000],
    "skips": [[b"1"], [b"x"]],
    "id": [b"\xff", b"a b"],
    "options": [
        *(b" --active", b" --per_model_save_load", b" --sgd", b" --adaptive", b" --coin"),
        *(b" --oaa 1000", b" --oaa 99999999999", b" --indexing 0", b" --named_labels a,b,c"),
        *(b" --l1_state 1e38", b" --l2_state 0", b" --l2_state x", b" --learning_rate 3e38"),
        *(b" --quadratic", b" --interactions " + b":" * 17, b" --affix 9", b" --redefine ="),
    ],
}
LEARNERS = [
    "",
    "--ftrl",
    "--pistol",
    "--coin",
    "--adagrad",
    "--pegasos",
    "--decay_sgd --batch_size 3",
]
FEATURES = [
    "",
    "-q ::",
    "--cubic aab --ngram 3 --skips 1",
    "--affix +2a,-1 -b 4",
    "--cross a,b -b 26",
]


def mutate(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4, 16])):
        at, other = rng.randint(0, len(content)), rng.randint(0, len(content))
        piece = rng.choice(
            [rng.choice(PIECES), rng.randbytes(1), content[other : other + rng.randrange(99)]]
        )
        replaced = rng.choice([0, len(piece), len(piece), rng.randrange(9)])
        content[at : at + replaced] = piece
    return bytes(content)


def mutate_json(value, rng):
    """Replace one part, looking inside strings that hold JSON themselves."""
    if isinstance(value, str) and value.startswith("{"):
        return json.dumps(mutate_json(json.loads(value), rng))
    if isinstance(value, dict | list) and value and rng.random() < 0.95:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutate_json(value[key], rng)
        return value
    return rng.choice(ODD_VALUES)


def examples(rng):
    """A text, and the options that suit its labels."""
    classes = rng.choice([0, 0, 3, 9])
    lines = random_lines(rng.randint(1, 12), classes or "binary", rng.random())
    return "".join(lines).encode(), f"--oaa {classes}" if classes else ""


def examples_of_any_task(rng):
    """A text, and all the options for it."""
    if rng.random() < 0.3:
        run = random_decisions(rng.randrange(1 << 30))
        return run.examples(4).encode(), run.flags.replace("--passes 2", "")
    content, classes = examples(rng)
    return content, options(rng, classes)


def options(rng, classes):
    return f"{rng.choice(LEARNERS)} {rng.choice(FEATURES)} {classes}"


def text(rng):
    content, classes = examples(rng)
    extra = rng.choice(
        ["", "--skip_bad_lines", "--skip_bad_lines --passes 2 --shuffle", "--hash all"]
    )
    names = rng.choice(["", "--invert_hash /dev/null"])
    return mutate(content, rng), f"-d case {options(rng, classes)} {extra} {names} -p /dev/null"


def plain(rng):
    """Text that is long and regular enough for the fast path."""
    content = mutate(plain_text(rng, rng.choice([1, 3, 12, 100])), rng)
    flags = f"{options(rng, '')} {rng.choice(['', '--skip_bad_lines'])}"
    return FIRST_LINE + content, f"-d case {flags} -p /dev/null"


def table(rng):
    """CSV or libsvm."""
    rows = range(rng.randint(1, rng.choice([12, 12, 150])))  # the first 64 are read one by one
    if rng.random() < 0.3:
        lines = [f"{rng.choice([-1, 1])} {row + 1}:0.5 20:{rng.random()}\n" for row in rows]
        lines += rng.choice([[], ["1 3:nan 20:NaN\n"]])
        flags = "--libsvm" + rng.choice(["", " --mark_missing", " --piecewise all"])
    else:
        words = ["oslo", "NA", "", "two words", "né", *rng.choice([[], ['"a, ""b""\nc"']])]
        words += rng.choice([[], ["$1,234.5", "(1 000,5 €)", "1-Mar-24 10:30 PM", "2024-02-29"]])
        words += rng.choice([[], [" 7.0", "True", "a:b", "x" * 61, "y" * 70]])
        lines = ["y,n,c,t\n"] + [
            f"{row % 2},{rng.random() * 99:.3g},{rng.choice(words)},{rng.choice(words)}\n"
            for row in rows
        ]
        flags = "--csv --label y " + rng.choice(["", "--text t --ngram 2", "--bucket n --tag t"])
        flags += rng.choice(["", "", " --date c", " --numeric c --missing oslo --mark_missing"])
        flags += rng.choice(["", "", " --piecewise all --char_ngrams t --text_norm 1", " --auto"])
        if "--auto" not in flags and rng.random() < 0.3:
            flags += f" --with_columns all --predictions_table t.{rng.choice(['csv', 'parquet'])}"
    flags += rng.choice(["", " --skip_bad_lines", " --invert_hash /dev/null"])
    return mutate("".join(lines).encode(), rng), f"-d case {flags} -p /dev/null"


def json_table(rng):
    values = [None, True, 1.5, -2e-9, "oslo", 'né "x"\n', "\U0001f600", "", "=1", "$1,234.5"]
    rows = [
        {"y": at % 2, "n": rng.random(), "c": rng.choice(values), "o": [{"a": rng.choice(values)}]}
        for at in range(rng.randint(1, rng.choice([3, 150])))
    ]
    task = rng.choice(["", "--label_words false,true", "--multilabel_oaa 20 --text c"])
    for row in rows:
        if "multilabel" in task:
            row |= {key: rng.sample(values, rng.randrange(4)) for key in "yc"}
        elif task:
            row["y"] = rng.choice([True, "FALSE", None])
    content = "".join(json.dumps(row, ensure_ascii=rng.random() < 0.5) + "\n" for row in rows)
    flags = f"--json --label y {task} --drop o --with_columns all"
    flags += rng.choice(["", " --skip_bad_lines"])
    flags += " --predictions_table " + rng.choice(["t.csv", "t.jsonl", "t.parquet"])
    flags += rng.choice(["", " --top_columns 3 --weights_table w.csv"])
    return mutate(content.encode(), rng), f"-d case {flags}"


def decisions(rng):
    run = random_decisions(rng.randrange(1 << 30))
    flags = f"{run.flags} {rng.choice(['', '--skip_bad_lines', '--skip_bad_lines --shuffle'])}"
    flags += rng.choice(["", " --top_features 3", " -r /dev/null", " --predictions_table t.csv"])
    return mutate(run.examples(rng.choice([2, 40])).encode(), rng), f"-d case {flags} -p /dev/null"


def records(rng):
    """VW's JSON and dsjson."""
    flag, has_actions = rng.choice([("--json", False), ("--json", True), ("--dsjson", True)])
    found = [random_record(rng, has_actions) for _ in range(rng.randint(1, 5))]
    content = "".join(
        json.dumps({"c": each} if flag == "--dsjson" else each) + "\n" for each in found
    )
    flags = f"{flag} {'--cb_explore_adf -q ::' * has_actions} {rng.choice(['', '--chain_hash'])}"
    flags += rng.choice(["", " --skip_bad_lines", " --skip_bad_lines --invert_hash /dev/null"])
    return mutate(content.encode(), rng), f"-d case {flags} -p /dev/null"


def cache(rng):
    content, flags = examples_of_any_task(rng)
    flags = f"{flags} --cache_file case --skip_bad_lines"
    flags += rng.choice(["", " --invert_hash /dev/null"])
    if rng.random() < 0.3:  # which numbers it
        flags = "--ftrl -b 20 --cache_file case --skip_bad_lines"
    vwlite(f"{flags} -k -d {write('seed', mutate(content, rng))}", status=None)
    rest, records = Path("case").read_bytes()[len(MAGIC) :] if os.path.exists("case") else b"", []
    while rest and b"" not in records:
        end = 12 + int.from_bytes(rest[:8], "little")
        records, rest = [*records, rest[12:end]], rest[end:]
    if len(records) < 3:
        return cache(rng)
    if rng.random() < 0.1:
        records[0] = json.dumps(mutate_json(json.loads(records[0]), rng)).encode()
    else:
        records[1] = mutate(records[1], rng)
    framed = (
        struct.pack("<QI", len(each), zlib.crc32(each, n)) + each
        for n, each in enumerate(records, 1)
    )
    content = MAGIC + b"".join(framed)
    if rest:  # the numbering, whose offset has moved
        content += rest[:-12] + struct.pack("<Q", len(content)) + rest[-4:]
        flags = flags.replace("-b 20", rng.choice(["-b 20", "-b 21"]))
    return content, f"{flags} --no_stdin -p /dev/null"


def trained(rng, option):
    content, flags = examples_of_any_task(rng)
    flags = f"{flags} {rng.choice(['', '', '--predict_only_model'])}"
    if vwlite(f"{flags} -d {write('seed', content)} {option} case", status=None).status:
        return trained(rng, option)
    use = rng.choice(
        ["", "-t", "-f /dev/null", "--readable_model /dev/null", "--export_vw /dev/null"]
    )
    return Path("case").read_bytes(), f"-i case -d seed {use} -p /dev/null"


def interrupted(rng):
    """A checkpoint, which the command finds as `resumed.checkpoint`."""
    content, classes = examples(rng)
    flags = f"{options(rng, classes)} -d seed -f resumed"
    write("seed", content + b"1 | a:1x\n")
    Path("resumed.checkpoint").unlink(missing_ok=True)
    vwlite(flags, status=None)
    if not os.path.exists("resumed.checkpoint"):
        return interrupted(rng)
    write("seed", content * 2)
    os.replace("resumed.checkpoint", "case")
    os.symlink("case", "resumed.checkpoint")
    return Path("case").read_bytes(), f"{flags} --resume"


def native(rng):
    content, flags = interrupted(rng) if rng.random() < 0.3 else trained(rng, "-f")
    end = 8 + int.from_bytes(content[:8], "little")
    header, data = content[8:end], content[end:-4]
    if rng.random() < 0.5:
        header = json.dumps(mutate_json(json.loads(header), rng)).encode()
    else:
        data = mutate(data, rng)[: len(data)].ljust(len(data))
    content = struct.pack("<Q", len(header)) + header + data
    return content + struct.pack("<I", zlib.crc32(content)), flags


def vw_model(rng):
    content, flags = trained(rng, "--export_vw")
    header = read_header(file := io.BytesIO(content))
    rest, choice = content[file.tell() :], rng.random()
    if choice < 0.1:
        return mutate(content, rng), flags
    if choice < 0.3:
        header = header._replace(options=mutate(header.options, rng))
    elif choice < 0.5:
        field = rng.choice(list(ODD_VW_HEADERS))
        odd = rng.choice(ODD_VW_HEADERS[field])
        header = header._replace(**{field: header.options + odd if field == "options" else odd})
    elif choice < 0.7:
        rest = mutate(rest[:200], rng)[:200] + rest[200:]  # the learner's state
    else:
        rest = mutate(rest, rng)[: len(rest)].ljust(len(rest))
    return pack_header(header) + rest, flags


TARGETS = {
    "text": text,
    "plain": plain,
    "table": table,
    "json": json_table,
    "decisions": decisions,
    "records": records,
    "cache": cache,
    "native": native,
    "vw": vw_model,
}


def try_case(target, seed):
    """In the current folder, where the input stays as `case` and the arguments as `case.flags`."""
    content, flags = TARGETS[target](random.Random(seed))
    write("case", content)
    write("case.flags", flags)
    assert_parsers_agree(content)
    status = vwlite(f"{flags} --threads 1", status=None).status
    assert status in (0, 1, 2)
    return status


@click.command()
@click.argument("targets", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--seconds", default=600, show_default=True, help="For each target.")
@click.option("--seed", default=0, show_default=True, help="Of the first case.")
def main(targets, seconds, seed):
    home = Path.cwd()
    for target in targets or TARGETS:
        (folder := home / "cases" / target).mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        deadline, statuses = time.monotonic() + seconds, []
        while time.monotonic() < deadline:
            faulthandler.dump_traceback_later(120, exit=True)  # a hang is a failure too
            statuses.append(try_case(target, seed + len(statuses)))
        print(f"{target}: {len(statuses)} cases, of which {statuses.count(0)} were accepted")


if __name__ == "__main__":
    main()
