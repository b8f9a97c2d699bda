import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.models import metadata, same_files
from tests.support import assert_same_predictions, random_lines, vwlite, write
from vwlite import hash_feature
from vwlite.core.errors import ModelError
from vwlite.formats.model_files import open_snapshot

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture(autouse=True)
def _data():
    write("d", "".join(random_lines(50)))


def test_it_opens_with_safetensors_and_holds_only_the_slots_in_use():
    vwlite(f"--ftrl -b 28 --noconstant -d {write('d', '1 | a')} -f m")
    tensors = load_file("m")
    assert tensors["slots"].tolist() == [hash_feature("a", bits=28)]
    assert tensors["cells"][0] == pytest.approx([1 / 3, -2, 4])
    assert tensors["crc32"][0] == zlib.crc32(Path("m").read_bytes()[:-4])


def test_it_holds_every_setting():
    flags = "--loss_function quantile --quantile_tau 0.2 -q ' b' -q aa --permutations --ignore c"
    flags += " --ftrl --l1 0.1 --ftrl_alpha 0.3 --hash_seed 3 --ngram 2 --link glf1 --id 'a note'"
    vwlite(f"{flags} -d d -f m")
    bare, repeated = vwlite("-t -i m -d d -p bare"), vwlite(f"-t -i m -d d -p repeated {flags}")
    assert bare.loss == repeated.loss
    assert same_files("bare", "repeated")
    assert metadata("m", "settings")["id"] == "a note"


@pytest.mark.parametrize(
    "flags", ["-b 19", "--coin", "-q ac", "--noconstant", "--hash all", "--oaa 3"]
)
def test_a_fixed_option_must_agree(flags):
    vwlite("--ftrl -q ab -d d -f m")
    assert "disagrees with the model" in vwlite(f"-i m -d d {flags}", status=2).stderr


def test_a_tunable_option_overrides():
    vwlite("--ftrl --binary -d d -f m")
    vwlite("-i m -d d --no_binary --l2 3 -f m")
    settings = metadata("m", "settings")
    assert (settings["binary"], settings["l2"]) == (False, 3)


@pytest.mark.parametrize("learner", ["--ftrl", "--pistol", "--coin"])
def test_training_on_from_bare_weights_is_refused_where_they_would_be_lost(learner):
    vwlite(f"{learner} -d d -f m --predict_only_model")
    assert "would discard its weights" in vwlite("-i m -d d", status=1).stderr


@pytest.mark.parametrize("name", ["m", "m.checkpoint"])
def test_every_truncation_and_a_flip_in_every_byte_is_detected(name):
    vwlite(f"--adagrad -d {write('d', '1 | a b')} -f m")
    vwlite(f"--adagrad --batch_size 2 -d {write('d', '1 | a b' + chr(10) + 'x')} -f m", status=1)
    sound = Path(name).read_bytes()
    flipped = (
        sound[:at] + bytes([sound[at] ^ 1 << at % 8]) + sound[at + 1 :] for at in range(len(sound))
    )
    for damaged in (*(sound[:size] for size in range(len(sound))), *flipped, sound + b"\0"):
        Path("damaged").unlink(missing_ok=True)  # ext4 flushes a file that is written over
        with pytest.raises(ModelError), open_snapshot(write("damaged", damaged)):
            pass
    assert "cannot load the model damaged" in vwlite("-t -i damaged -d d", status=1).stderr


def forge(edit_header=lambda header: None, edit_data=lambda data: data):
    """The model `m`, altered but with a checksum that matches."""
    content = Path("m").read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:end])
    edit_header(header)
    text = json.dumps(header).encode()
    content = struct.pack("<Q", len(text)) + text + edit_data(content[end:-4])
    return write("forged", content + struct.pack("<I", zlib.crc32(content)))


def with_setting(**changes):
    return lambda header: header["__metadata__"].update(
        settings=json.dumps(metadata("m", "settings") | changes)
    )


@pytest.mark.parametrize("mode", ["-t", ""])
@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ((lambda header: header["__metadata__"].update(version="2"),), "upgrade vwlite"),
        ((lambda header: header["slots"].update(shape=[2**60]),), "other sizes"),
        ((lambda header: header.pop("cells"),), "other sizes"),
        ((with_setting(bit_precision=4),), "outside the table"),
        ((with_setting(bit_precision=99),), "unsound"),
        ((with_setting(ftrl=False, coin=True),), "does not suit"),
        ((with_setting(final_regressor="elsewhere"),), "does not know"),
        (
            (lambda header: None, lambda data: data[:-12] + np.float32("nan").tobytes() * 3),
            "not finite",
        ),
    ],
)
def test_claims_are_checked_even_under_a_sound_checksum(mode, edits, cause):
    vwlite("--ftrl -d d -f m")
    assert cause in vwlite(f"{mode} -i {forge(*edits)} -d d", status=1).stderr


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("format1/*.model")))
def test_models_of_every_released_format_open_predict_and_train_on(name):
    folder = FIXTURES / "format1"
    data = folder / {"classes": "classes.txt", "table": "table.csv"}.get(name, "examples.txt")
    vwlite(f"-t -i {folder / name}.model -d {data} -r r")
    assert_same_predictions("r", folder / f"{name}.scores")
    if "weights" not in name:
        vwlite(f"-i {folder / name}.model -d {data} -r r")
        assert_same_predictions("r", folder / f"{name}.scores_while_training")
