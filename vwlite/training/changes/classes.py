"""Making room in a model for more classes."""

from collections.abc import Iterator, Sequence

from vwlite.callbacks import list_names, printable
from vwlite.core.buffer import Buffer
from vwlite.core.errors import UsageError
from vwlite.model.model import new_rule, with_rule_defaults
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import OPTIONS, Config
from vwlite.training.changes.draft import Draft


def add_classes(draft: Draft) -> None:
    stored, asked = draft.stored, draft.asked
    option = stored.task.class_option
    if _asked_classes(draft) <= stored.outputs:
        return
    grown = stored.replace(**{option: asked.outputs})
    bits = stored.bit_precision + grown.output_bits - stored.output_bits
    more = f", and -b {bits} to keep every weight" if bits > stored.bit_precision else ""
    draft.note(f"--{option} {asked.outputs}", f"{asked.outputs} classes for {stored.outputs}{more}")
    draft.adopt(_with_more_classes(draft.snapshot, stored, grown.replace(bit_precision=bits)))
    if asked.bit_precision == stored.bit_precision:
        draft.given.pop("bit_precision", None)
    if stored.named_labels:
        if not asked.named_labels.startswith(f"{stored.named_labels},"):
            raise UsageError(f"give --named_labels {stored.named_labels}, then the new classes")
        draft.store({"named_labels": asked.named_labels})


def forgive_old_bits(draft: Draft) -> None:
    """Take a -b that the model may have had before its classes grew."""
    stored, bits = draft.stored, draft.asked.bit_precision
    may_be_old = _asked_classes(draft) and 0 < stored.bit_precision - bits < stored.output_bits
    if may_be_old and draft.given.pop("bit_precision", None):
        draft.notices.append(f"the model has -b {stored.bit_precision}, and not {bits}")


def check_words(draft: Draft, option: str) -> None:
    stored, asked = getattr(draft.stored, option), getattr(draft.asked, option)
    if asked:
        grows = _asked_classes(draft) > draft.stored.outputs
        draft.warnings += _about_words(option, stored, asked, grows, draft.snapshot.last_class)
        later = (word for word in stored[len(asked) :] if word not in asked)  # found since
        draft.given[option] = (*asked, *later)


def _asked_classes(draft: Draft) -> int:
    """Return the count of classes that is asked for, or 0 unless the model could grow to it."""
    task, asked = draft.stored.task, draft.asked
    can_grow = task.can_add_classes and asked.task.class_option == task.class_option
    return asked.outputs if can_grow else 0


def _with_more_classes(snapshot: Snapshot, old: Config, new: Config) -> Snapshot:
    """Return the snapshot under `new`, whose table must have as many rows as the old one."""
    import numpy as np  # the other changes do without it

    flag = f"--{new.task.class_option} {new.outputs}"
    if new.bit_precision > (most := OPTIONS["bit_precision"].at_most or 0):
        raise UsageError(f"{flag} would need -b {new.bit_precision}, and the most is {most}")
    if not old.rule.is_online:
        raise UsageError(f"{old.rule.title} cannot add classes to a model; train a new one")
    if snapshot.open_batch:
        raise UsageError(f"{flag} needs a model saved at the end of a run, not within a batch")
    positions = np.arange(1 << old.output_bits, dtype=np.uint32)
    if snapshot.last_class == 0:  # class 0 stands in the last position
        positions[old.outputs - 1] = new.outputs - 1

    def slots() -> Iterator[Buffer]:
        for chunk in snapshot.slots():
            rows, own = np.divmod(np.frombuffer(memoryview(chunk), np.uint32), len(positions))
            yield Buffer((rows << new.output_bits | positions[own]).astype(np.uint32).tobytes())

    scalars = snapshot.scalars
    if scalars and (width := len(old.rule.output_scalars)):
        numbers = np.frombuffer(bytes(new_rule(with_rule_defaults(new)).scalars)).copy()
        shared, saved = len(old.rule.scalars), np.frombuffer(scalars)
        numbers[:shared] = saved[:shared]
        by_class = numbers[shared:].reshape(-1, width)
        by_class[positions[: old.outputs]] = saved[shared:].reshape(-1, width)
        scalars = numbers.tobytes()
    changed = {new.task.class_option: new.outputs, "bit_precision": new.bit_precision}
    return snapshot._replace(
        settings=snapshot.settings | changed,
        slots=slots,
        scalars=scalars,
        last_class=new.outputs if snapshot.last_class > 0 else snapshot.last_class,
    )


def _about_words(
    option: str, stored: Sequence[str], asked: Sequence[str], grows: bool, last_class: int
) -> Iterator[str]:
    """Warn of, or refuse, a list by which a word would get what another has learned."""
    if last_class == 0:
        raise UsageError(f"--{option} cannot name the classes of a model that counts them from 0")
    places, order = {word: at for at, word in enumerate(stored)}, list_names(list(stored))
    if word := next((word for at, word in enumerate(asked) if places.get(word, at) != at), None):
        problem = (
            f"--{option} gives {word[:60]} another place than it has in the model, and so "
            f"another's weights; the model's order is {order}"
        )
    elif len(asked) < len(stored) + grows and tuple(asked) != tuple(stored[: len(asked)]):
        problem = (
            f"--{option} renames the model's first words; to add to them, give it once for each "
            f"of {order}, and then for each new word"
        )
    else:
        return
    if grows:
        raise UsageError(printable(problem))
    yield problem  # it may be meant, as to mend labels that were swapped
