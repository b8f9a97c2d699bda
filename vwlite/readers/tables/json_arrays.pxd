# An array in a line of JSON as the text of one cell.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.readers.tokens cimport json
from vwlite.readers.tokens.class_lists cimport size_without_point
from vwlite.readers.tokens.json cimport Json, Kind, Token
from vwlite.readers.tokens.utf8 cimport encode


cdef inline Kind read_flat_array(Json* state, Token* text) noexcept nogil:
    """Read the rest of an array as `list_text` would spell it, which is no longer than the array.
    Return FLAT_ARRAY, or the kind of an item that is nested."""
    cdef uint8_t* out = state.decoded
    cdef Token item
    cdef bint is_first = True
    text.start, out[0], out = out, c"[", out + 1
    while json.has_more(state, &is_first, c"]"):
        json.peek(state)
        start, state.decoded = state.at, out
        kind = json.read_value(state, &item)
        if kind >= json.OBJECT:
            return kind
        if kind not in (json.INVALID, json.NULL_VALUE, json.NAN_VALUE):
            out = put_item(out, Token(start, size_without_point(Token(start, state.at - start))))
    out -= out[-1] == c","
    out[0], state.decoded, text.size = c"]", out + 1, out + 1 - text.start
    return json.FLAT_ARRAY


cdef inline uint8_t* put_item(uint8_t* out, Token item) noexcept nogil:
    """Copy a sound value and add a comma. Only a quote and a backslash stay escaped."""
    cdef Json text = Json(item.start, NULL, NULL)
    cdef uint32_t character
    while text.at < item.start + item.size:
        if text.at[0] == c"\\" and json.read_escape(&text, &character):
            out[0] = c"\\"
            out += character == c'"' or character == c"\\"
            out += encode(max(character, <uint32_t>c" "), out)
        else:
            out[0], out, text.at = text.at[0], out + 1, text.at + 1
    out[0] = c","
    return out + 1
