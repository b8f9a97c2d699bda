# JSON's tokens, as RFC 8259 has them, read from a line that ends in LF and lies in a Buffer.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from vwlite.core.bytes cimport inlined_bint, load_u64, trailing_zeros, unlikely
from vwlite.readers.tokens.numbers cimport is_digit
from vwlite.readers.tokens.utf8 cimport decode, encode, is_surrogate


cdef enum:
    MOST_DEPTH = 64  # of objects and arrays within one another


cdef enum Kind:
    INVALID
    STRING
    NUMBER
    TRUE_VALUE
    FALSE_VALUE
    NULL_VALUE
    NAN_VALUE  # which is no JSON, but Python writes it
    FLAT_ARRAY  # which a table has read as one cell
    OBJECT
    ARRAY


cdef struct Json:
    const uint8_t* at
    uint8_t* decoded  # where the next string with escapes goes; it needs room for the whole line
    const char* problem  # the first, or NULL


cdef struct Token:
    const uint8_t* start
    size_t size


cdef inline bint fail(Json* json, const char* problem) noexcept nogil:
    json.problem = json.problem if json.problem else problem
    return False


cdef inline uint8_t peek(Json* json) noexcept nogil:
    """Pass over any white space, and return the next byte."""
    while unlikely(json.at[0] <= c" ") and json.at[0] in b" \t\r":
        json.at += 1
    return json.at[0]


cdef inline bint take(Json* json, uint8_t byte) noexcept nogil:
    cdef bint is_next = peek(json) == byte
    json.at += is_next
    return is_next


cdef inline bint open_record(Json* json) noexcept nogil:
    if peek(json) == c"[":
        return fail(json, b"this is a JSON array; write one object on each line (JSON Lines)")
    return take(json, c"{") or fail(json, b"the line is not a JSON object, which begins with {")


cdef inline bint close_record(Json* json) noexcept nogil:
    """Return whether the line's object was sound, and is all that the line has."""
    if json.problem == NULL and peek(json) != c"\n":
        fail(json, b"more follows the object; write one on each line")
    return json.problem == NULL


cdef inline inlined_bint next_member(Json* json, bint* is_first, Token* key) noexcept nogil:
    """Read a key and its colon. Return False past the object's end, or at a problem."""
    if not has_more(json, is_first, c"}"):
        return False
    if unlikely(peek(json) != c'"'):
        return expected(json, b"a key in double quotes was expected")
    return read_string(json, key) and (take(json, c":") or expected(json, b"a colon was expected"))


cdef inline inlined_bint has_more(Json* json, bint* is_first, uint8_t closer) noexcept nogil:
    """Move to the next item of an object or an array. Return False past its end."""
    if unlikely(json.problem != NULL) or take(json, closer):
        return False
    if is_first[0]:
        is_first[0] = False
        return True
    return take(json, c",") or expected(json, b"a comma or a closing bracket was expected")


cdef inline bint expected(Json* json, const char* problem) noexcept nogil:
    if json.at[0] == c"\n":
        return fail(json, b"the line ends within the object; write each object on one line")
    return fail(json, problem)


cdef inline inlined_bint read_string(Json* json, Token* token) noexcept nogil:
    """Read from an opening quote. Most strings are plain ASCII, which is used where it lies."""
    cdef const uint8_t* at = json.at + 1
    cdef uint64_t word, stops, ones = 0x0101010101010101ull
    token.start = at
    while True:
        word = load_u64(at)
        # The first top bit is that of a quote, a backslash, a control byte or a high one.
        stops = (word ^ ones * c'"') - ones | (word ^ ones * c"\\") - ones | word - ones * c" "
        stops = (stops | word) & ones << 7
        if stops:
            break
        at += 8
    at += trailing_zeros(stops) >> 3
    if unlikely(at[0] != c'"'):
        return decode_string(json, token)
    token.size, json.at = at - token.start, at + 1
    return True


cdef inline bint decode_string(Json* json, Token* token) noexcept nogil:
    cdef uint32_t character
    cdef int size
    json.at, token.start = json.at + 1, json.decoded
    while json.at[0] != c'"':
        if json.at[0] < c" ":
            return expected(json, b"a string holds a control character; write it as an escape")
        if json.at[0] == c"\\":
            if not read_escape(json, &character):
                return fail(json, b"a string holds an escape that JSON lacks")
            json.decoded += encode(character, json.decoded)
        elif size := decode(json.at, json.at + 4, &character):
            memcpy(json.decoded, json.at, size)
            json.at, json.decoded = json.at + size, json.decoded + size
        else:
            return fail(json, b"this is not UTF-8 text; name the encoding, as in --encoding cp1252")
    json.at, token.size = json.at + 1, json.decoded - token.start
    json.decoded[0] = c'"'  # as follows any other string, so that no number runs on
    json.decoded += 1
    return True


cdef inline bint read_escape(Json* json, uint32_t* character) noexcept nogil:
    cdef const char* meanings = b'""\\\\//b\bf\fn\nr\rt\t'
    cdef uint32_t low
    for at in range(8):
        if json.at[1] == meanings[2 * at]:
            character[0], json.at = meanings[2 * at + 1], json.at + 2
            return True
    if not read_code(json.at, character):
        return False
    json.at += 6
    if character[0] >> 10 == 0x36 and read_code(json.at, &low) and low >> 10 == 0x37:
        character[0], json.at = 0x10000 + ((character[0] & 0x3ff) << 10 | low & 0x3ff), json.at + 6
    elif is_surrogate(character[0]):
        character[0] = c"?"
    return True


cdef inline bint read_code(const uint8_t* text, uint32_t* code) noexcept nogil:
    """Read a backslash, a `u` and four hexadecimal digits."""
    code[0] = 0
    if text[0] != c"\\" or text[1] != c"u":
        return False
    for at in range(2, 6):
        digit = text[at]
        if not (is_digit(digit) or c"a" <= digit | 0x20 <= c"f"):
            return False
        code[0] = code[0] << 4 | (digit & 15) + 9 * (digit > c"9")
    return True


cdef inline const uint8_t* past_digits(const uint8_t* at) noexcept nogil:
    while is_digit(at[0]):
        at += 1
    return at


cdef inline size_t number_size(const uint8_t* text) noexcept nogil:
    """Return the size of the longest number that the text begins with."""
    cdef const uint8_t* at = text + (text[0] == c"-")
    if not is_digit(at[0]):
        return 0
    at = at + 1 if at[0] == c"0" else past_digits(at)
    if at[0] == c"." and is_digit(at[1]):
        at = past_digits(at + 1)
    cdef const uint8_t* exponent = at + 1 + (at[1] in b"+-")
    if at[0] | 0x20 == c"e" and is_digit(exponent[0]):
        at = past_digits(exponent)
    return at - text


cdef inline Kind read_value(Json* json, Token* token) noexcept nogil:
    """Read a string, a number or a word. Of an object or an array, read only the first bracket."""
    cdef uint8_t first = peek(json)
    if first == c'"':
        return STRING if read_string(json, token) else INVALID
    token[0] = Token(json.at, 1 if first | 0x20 == c"{" else number_size(json.at))
    if token.size:
        json.at += token.size
        return OBJECT if first == c"{" else ARRAY if first == c"[" else NUMBER
    if take_word(json, token, b"true", 4):
        return TRUE_VALUE
    if take_word(json, token, b"false", 5):
        return FALSE_VALUE
    if take_word(json, token, b"null", 4):
        return NULL_VALUE
    if take_word(json, token, b"NaN", 3):
        return NAN_VALUE
    expected(json, b"a JSON value was expected")
    return INVALID


cdef inline bint take_word(Json* json, Token* token, const char* word, size_t size) noexcept nogil:
    if memcmp(json.at, word, size):
        return False
    token.size, json.at = size, json.at + size
    return True


cdef inline bint is_too_deep(Json* json, int depth) noexcept nogil:
    return depth >= MOST_DEPTH and not fail(json, b"the nesting is over the limit of 64 levels")


cdef inline bint skip_rest(Json* json, Kind kind, int depth) noexcept nogil:
    """Check and pass over what `read_value` has left of a value, within so many others."""
    cdef Token token
    cdef bint is_first = True
    if kind < OBJECT or is_too_deep(json, depth):
        return json.problem == NULL
    while (
        next_member(json, &is_first, &token) if kind == OBJECT else has_more(json, &is_first, c"]")
    ):
        skip_rest(json, read_value(json, &token), depth + 1)
    return json.problem == NULL
