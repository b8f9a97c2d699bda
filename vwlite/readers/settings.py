"""The settings that parsers and the column hasher need, and the syntax of --affix."""

from vwlite.core.errors import UsageError
from vwlite.core.record import Record
from vwlite.options.config import Config
from vwlite.options.groups import DEFAULT_GROUP, group_bytes
from vwlite.registry.tasks import TaskSpec


class ParserSettings(Record):
    """These decide the batch that some input becomes. Config has each field by the same name."""

    hash: str
    hash_seed: int
    affix: str
    redefine: tuple[str, ...]
    label_names: list[str]  # of the classes; empty unless the labels are classes
    known_labels: list[str]
    named_labels: str
    reads_names: bool
    categories_by_value: bool
    value_columns: tuple[str, ...]
    mark_missing: bool
    testonly: bool  # a label that the model does not know is then passed over
    positive: str
    columns: tuple[str, ...]
    chain_hash: bool
    task: TaskSpec
    classes: int
    class_indexing: int | None
    action_words: tuple[str, ...]
    reward: str
    uniform_probability: float

    @classmethod
    def of(cls, config: Config) -> "ParserSettings":
        return cls(**{name: getattr(config, name) for name in cls.__annotations__})


def listed_affixes(argument: str) -> list[tuple[int, int, bool]]:
    """Return each affix's group, its length and whether it is a prefix, in VW's order."""
    found = []
    for item in argument.split(",") if argument else []:
        import re  # most runs need not import it

        match = re.fullmatch(rb"([+-]?)([1-7])(.?)", group_bytes(item), re.DOTALL)
        if not match:
            raise UsageError(
                f"--affix takes items such as +2a or -3b, with lengths 1 to 7, not {item!r}"
            )
        found.append((match[3][0] if match[3] else DEFAULT_GROUP, int(match[2]), match[1] != b"-"))
    return found[::-1]
