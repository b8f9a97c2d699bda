"""A table's columns of features, with all that can be worked out before a row is seen."""

from vwlite.readers.tokens.names cimport ALL, STRINGS

from vwlite.core.hashing import utf8, hash_name, hash_namespace
from vwlite.options.columns import DATE_PARTS, FEATURE_ROLES, MISSING_SUFFIX
from vwlite.options.groups import group_of


cdef class Fields:
    def __init__(self, settings, dict columns not None):
        """Take the schema's columns, in its order, by their positions in the table."""
        cdef Field field
        cdef bytes namespace, name
        self.hashing = ALL if settings.hash == "all" else STRINGS
        all_by_value, value_columns = settings.categories_by_value, set(settings.value_columns)
        self.items, self.names, self.spans = Buffer(), Buffer(), Buffer()
        self.marks_missing, roles = settings.mark_missing, (*FEATURE_ROLES, *DATE_PARTS)
        for position, column in [(at, part) for at in columns for part in columns[at].parts]:
            namespace, name = utf8(column.namespace), utf8(column.feature)
            field.role, field.position = <Role><int>roles.index(column.role), position
            field.by_value = all_by_value or column.name in value_columns
            seed = hash_namespace(namespace, settings.hash_seed, self.hashing == ALL)
            field.span = Span(seed, 1, group_of(namespace, settings.redefine))
            field.hash = hash_name(name, seed, self.hashing == ALL)
            field.missing_hash = hash_name(name + MISSING_SUFFIX.encode(), seed)
            field.name_start = self.names.size
            self.names.add(namespace + b"^" if namespace else b"")
            field.feature_start = self.names.size
            self.names.add(name + b"=")
            field.name_end = self.names.size
            self.items.append(&field, sizeof(field))
            self.spans.append(&field.span, sizeof(Span))
            self.count += 1
        run_end = self.count
        for at in reversed(range(self.count)):
            if self.at(at).role == TEXT:
                run_end = at
            (<Field*>self.items.data)[at].run_end = run_end
