"""The input formats: how each is recognised, where it may be cut, and what parses it."""

from vwlite.core.typing import NamedTuple


class Framing(NamedTuple):
    """These import paths say where input may be cut into blocks, shards or the daemon's turns."""

    cutter: str = ""  # a class like LineCutter; without one, a file is never cut
    correct_cut: str = ""  # a function that moves a cut back, if the cutter can be mistaken


class ReaderSpec(NamedTuple):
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
    takes_affix: bool = False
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
    label_pattern=rb"\n[ \t]*([^\s:#]+)(?!\S)",
)
FASTTEXT = ReaderSpec(
    "fasttext",
    (),
    LINES,
    "vwlite.readers.text.fasttext:FasttextParser",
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
READERS = {spec.name: spec for spec in (CSV, PARQUET, JSON, LIBSVM, FASTTEXT, VW_TEXT)}
