"""The input formats: how each is recognised, where it may be cut, and what parses it."""

from vwlite.core.record import Record
from vwlite.core.typing import NamedTuple


class Framing(NamedTuple):
    """These import paths say where input may be cut into blocks, shards or the daemon's turns."""

    cutter: str = ""  # a class like LineCutter; without one, a file is never cut
    correct_cut: str = ""  # a function that moves a cut back, if the cutter can be mistaken


class ReaderSpec(Record):
    name: str  # also that of the flag that chooses it
    suffixes: tuple[str, ...]
    framing: Framing
    parser: str  # a subclass of Table if `is_table`, and otherwise of LineParser
    is_table: bool = False
    can_stream: bool = True  # it may be compressed, or come through a pipe
    has_partitions: bool = False  # the `name=value` folders above a file are columns of it
    extra: str = ""  # of the package, which it needs
    writer: str = (
        ""  # it opens a TableWriter, if tables of predictions and weights can have this format
    )
    has_types: bool = False  # of columns, which a table of predictions keeps
    has_records: bool = False  # a line is a JSON object, for which Python may give a dict
    takes_affix: bool = False
    takes_redefine: bool = True
    takes_costs: bool = True  # a label may have colons
    label_pattern: bytes = b""  # of a format of lines: it finds the label after a line end
    has_word_labels: bool = False  # even where they look like numbers


LINES = Framing("vwlite.readers.text.framing:LineCutter")
# A line break may lie within a quoted cell.
CSV_ROWS = LINES._replace(correct_cut="vwlite.readers.tables.csv_table:end_of_rows")

VW_TEXT = ReaderSpec(
    "vw_text",
    (".vw",),
    LINES,
    "vwlite.readers.text.parser:TextParser",
    takes_affix=True,
    label_pattern=rb"\n[ \t]*([^\s|']+)[ \t]",
)
LIBSVM = ReaderSpec(
    "libsvm",
    (".libsvm", ".svm", ".svmlight"),
    LINES,
    "vwlite.readers.text.libsvm:LibsvmParser",
    takes_costs=False,
    label_pattern=rb"\n[ \t]*([^\s:#]+)(?!\S)",
)
FASTTEXT = ReaderSpec(
    "fasttext",
    (),
    LINES,
    "vwlite.readers.text.fasttext:FasttextParser",
    takes_costs=False,
    label_pattern=rb"__label__(\S+)",
    has_word_labels=True,
)
CSV = ReaderSpec(
    "csv",
    (".csv", ".tsv", ".tab"),
    CSV_ROWS,
    "vwlite.readers.tables.csv_table:CsvTable",
    writer="vwlite.formats.tables.text_writers:SeparatedWriter",
    is_table=True,
)
PARQUET = ReaderSpec(
    "parquet",
    (".parquet", ".pq"),
    Framing(),
    "vwlite.readers.tables.parquet:ParquetTable",
    is_table=True,
    can_stream=False,
    has_partitions=True,
    extra="tables",
    writer="vwlite.formats.tables.parquet:parquet_writer",
    has_types=True,
)
JSON = ReaderSpec(
    "json",
    (".jsonl", ".ndjson", ".json"),
    Framing(),
    "vwlite.readers.tables.keyed_table:JsonTable",
    writer="vwlite.formats.tables.text_writers:JsonWriter",
    is_table=True,
)
VW_JSON = ReaderSpec(
    "json",
    JSON.suffixes,
    LINES,
    "vwlite.readers.json.records:JsonParser",
    has_records=True,
    takes_redefine=False,
    label_pattern=rb'"_label"\s*:\s*"?([^\s",{}]+)',
)
DSJSON = VW_JSON._replace(
    name="dsjson", suffixes=(".dsjson",), parser="vwlite.readers.json.records:DsjsonParser"
)
VW_EVENTS = VW_TEXT._replace(
    framing=Framing("vwlite.readers.text.framing:EventCutter"),
    parser="vwlite.readers.text.events:EventParser",
)
READERS = {spec.name: spec for spec in (CSV, PARQUET, JSON, DSJSON, LIBSVM, FASTTEXT, VW_TEXT)}
# What a format's flag or suffix stands for where nothing says that the input is a table, and
# where the task's examples have several lines.
WITHOUT_COLUMNS = {JSON: VW_JSON}
WITH_EVENTS = {VW_TEXT: VW_EVENTS}
