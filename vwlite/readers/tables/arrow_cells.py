"""An Arrow column of any type as Cells: as numbers, or as the text of its values."""

import math

import pyarrow as pa

from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.list_values import CONTROLS
from vwlite.readers.tables.table import ColumnType, ReadAs

DOUBLE = pa.float64()
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
SIGNIFICAND_BITS = {16: 11, 32: 24, 64: 53}  # by a float's width
PANDAS_PERIOD, PANDAS_INTERVAL = "pandas.period", "pandas.interval"


def column_type_of(kind: pa.DataType) -> ColumnType:
    """Describe an Arrow type. A dictionary holds categories, even if its values are numbers."""
    if pa.types.is_dictionary(kind):
        return column_type_of(kind.value_type)._replace(holds_numbers=False, holds_strings=False)
    if pa.types.is_run_end_encoded(kind):
        return column_type_of(kind.value_type)
    if pa.types.is_null(kind):
        return ColumnType(holds_numbers=None)
    if pa.types.is_floating(kind):
        return ColumnType(holds_numbers=True, exact_up_to=2 ** SIGNIFICAND_BITS[kind.bit_width])
    return ColumnType(
        holds_numbers=_is_number(kind) or _extension(kind) == "arrow.bool8",
        holds_strings=kind in (pa.string(), pa.large_string(), pa.string_view()),
        has_scale=pa.types.is_decimal(kind) and kind.scale != 0,
        has_unit=pa.types.is_duration(kind) or _extension(kind) == PANDAS_PERIOD,
    )


def cells_of(column: pa.Array, form: ReadAs) -> Cells:
    """Convert a column. Raise an ArrowException if it holds neither numbers nor text."""
    column = _plain(column, form.by_value)
    if form.takes_lists and _is_list(column.type):
        column = _list_text(column, form.by_value)
    if form.as_numbers and _is_number(column.type):
        column = column if column.type == DOUBLE else column.cast(DOUBLE, safe=False)
        column = column.fill_null(math.nan) if column.null_count else column
        return Cells(_items(column, len(column)))
    column = _text(column, form.by_value)
    column = column.fill_null("") if column.null_count else column
    if not len(column):
        return Cells(b"", bytes(8))
    return Cells(column.buffers()[2] or b"", _items(column, len(column) + 1))


def _text(column: pa.Array, by_value: bool) -> pa.Array:
    return _text_by_value(column) if by_value else column.cast(pa.large_string())


def _list_text(column: pa.Array, by_value: bool) -> pa.Array:
    """Spell each list as `list_text` does."""
    import pyarrow.compute as compute

    def between(first: str, texts: pa.Array, last: str) -> pa.Array:
        before, after, nothing = pa.array([first, last, ""], pa.large_string())
        return compute.binary_join_element_wise(before, texts, after, nothing)

    def totals_before(counts: pa.Array) -> pa.Array:
        return compute.cumulative_sum(pa.concat_arrays([pa.array([0]), counts.cast(pa.int64())]))

    items = _plain(compute.list_flatten(column), by_value)
    is_present = compute.invert(items.is_null(nan_is_null=True))
    texts = _text(items, by_value).filter(is_present)
    if not _is_number(items.type):
        texts = compute.replace_substring_regex(texts, CONTROLS, " ")
        texts = between('"', compute.replace_substring_regex(texts, r'(["\\])', r"\\\1"), '"')
    starts = totals_before(compute.list_value_length(column).fill_null(0))
    starts = totals_before(is_present).take(starts)
    lists = pa.LargeListArray.from_arrays(starts, texts, mask=column.is_null())
    return between("[", compute.binary_join(lists, pa.scalar(",", pa.large_string())), "]")


def _items(column: pa.Array, count: int) -> pa.Buffer:
    """Return a column's doubles, or its text's offsets."""
    return column.buffers()[1].slice(8 * column.offset, 8 * count) if count else b""


def _is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_floating(kind)
        or pa.types.is_integer(kind)
        or pa.types.is_boolean(kind)
        or pa.types.is_decimal(kind)
    )


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _extension(kind: pa.DataType) -> str:
    return kind.extension_name if isinstance(kind, pa.BaseExtensionType) else ""


def _is_view(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string_view(kind) or pa.types.is_binary_view(kind))


def size_of(column: pa.Array) -> int:
    """Return a column's bytes. Before version 24, Arrow can only bound those of views."""
    return int(column.get_total_buffer_size() if _is_view(column.type) else column.nbytes)


def without_views(column: pa.Array) -> pa.Array:
    """Convert a dictionary of views once, since `_plain` would convert it all for each slice."""
    kind = column.type
    if not (pa.types.is_dictionary(kind) and _is_view(kind.value_type)):
        return column
    values = pa.large_string() if pa.types.is_string_view(kind.value_type) else pa.large_binary()
    return column.cast(pa.dictionary(kind.index_type, values))


def _plain(column: pa.Array, by_value: bool) -> pa.Array:
    """Return the column's values as one array that is not encoded in any way."""
    kind = column.type
    if isinstance(column, pa.ChunkedArray):
        chunks = [_plain(chunk, by_value) for chunk in column.chunks]
        return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks or [pa.nulls(0)])
    if _is_number(kind):
        return column
    if pa.types.is_dictionary(kind):
        # Arrow cannot take from views, and a short dictionary is quicker to convert than its uses.
        if _is_view(kind.value_type) or len(column.dictionary) < len(column):
            return _plain(column.dictionary, by_value).take(column.indices)
        return _plain(column.dictionary_decode(), by_value)
    if pa.types.is_run_end_encoded(kind):
        from pyarrow.compute import run_end_decode  # slow to import

        return _plain(run_end_decode(column), by_value)
    if _extension(kind):
        return _extension_values(column, by_value)
    if _is_view(kind):
        return column.cast(pa.large_binary())
    if pa.types.is_duration(kind) and by_value:
        from pyarrow.compute import divide

        counts = column.cast(pa.int64()).cast(DOUBLE, safe=False)
        return divide(counts, float(PER_SECOND[kind.unit]))
    return column


def _extension_values(column: pa.Array, by_value: bool) -> pa.Array:
    """Format intervals, periods and UUIDs as Python does, and take other types as stored."""
    name = _extension(column.type)
    if name == PANDAS_INTERVAL or (name == PANDAS_PERIOD and by_value):
        values = column.to_pandas()
    elif name == "arrow.uuid":
        values = column.to_pylist()
    elif name == "arrow.bool8":
        return column.storage.cast(pa.bool_())
    else:
        return _plain(column.storage, by_value)
    is_missing = column.is_null().to_numpy(zero_copy_only=False)
    return pa.array(list(map(str, values)), pa.large_string(), mask=is_missing)


def _text_by_value(column: pa.Array) -> pa.Array:
    """Format a number alike in every type, with no exponent if whole and no trailing zeros."""
    import pyarrow.compute as compute

    if pa.types.is_floating(column.type):
        numbers = column.cast(DOUBLE)
        wholes = numbers.cast(pa.int64(), safe=False)
        is_whole = compute.equal(wholes.cast(DOUBLE, safe=False), numbers)
        if compute.all(is_whole).as_py():
            return wholes.cast(pa.large_string())
        spellings = (each.cast(pa.large_string()) for each in (wholes, column))
        return compute.if_else(is_whole, *spellings)
    text = column.cast(pa.large_string())
    if pa.types.is_decimal(column.type):
        text = compute.ascii_lower(text)
        text = compute.replace_substring_regex(text, r"(?:(\.\d*[1-9])|\.)0*(e|$)", r"\1\2")
        text = compute.replace_substring_regex(text, r"^0e.*", "0")
    return text
