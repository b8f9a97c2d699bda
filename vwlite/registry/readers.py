"""The input formats: how each is recognised, where it may be cut, and what parses it."""

from typing import NamedTuple


class Framing(NamedTuple):
    """These import paths say where input may be cut into blocks, shards or the daemon's turns."""

    cutter: str = ""  # a class like LineCutter; without one, a file is never cut
    read_range: str = ""  # a function that yields the blocks between two cuts of a file
    correct_cut: str = ""  # a function that moves a cut back, if the cutter can be mistaken


class ReaderSpec(NamedTuple):
    name: str  # also that of the flag that chooses it
    suffixes: tuple[str, ...]
    framing: Framing
    parser: str  # a subclass of Table if `is_table`, and otherwise of LineParser
    is_table: bool = False
    can_stream: bool = True  # it may be compressed, or come through a pipe
    has_partitions: bool = False  # the `name=value` folders above a file are columns of it
    needs_pyarrow: bool = False
    takes_affix: bool = False
    is_interactive: bool = False  # a Workspace can be handed its lines


_LINE_CUTTER = "vwlite.readers.text.framing:LineCutter"
LINES = Framing(_LINE_CUTTER, "vwlite.readers.text.line_blocks:read_range")
CSV_ROWS = Framing(  # a line break may lie within a quoted cell
    _LINE_CUTTER,
    "vwlite.readers.tables.csv_range:read_range",
    "vwlite.readers.tables.csv_range:end_of_rows",
)

VW_TEXT = ReaderSpec(
    "vw_text",
    (".vw",),
    LINES,
    "vwlite.readers.text.parser:TextParser",
    takes_affix=True,
    is_interactive=True,
)
LIBSVM = ReaderSpec(
    "libsvm", (".libsvm", ".svm", ".svmlight"), LINES, "vwlite.readers.text.libsvm:LibsvmParser"
)
CSV = ReaderSpec(
    "csv",
    (".csv", ".tsv", ".tab"),
    CSV_ROWS,
    "vwlite.readers.tables.csv_table:CsvTable",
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
    needs_pyarrow=True,
)
READERS = {spec.name: spec for spec in (CSV, PARQUET, LIBSVM, VW_TEXT)}
