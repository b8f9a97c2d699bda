"""The names of `typing` that every run needs, without importing it.

That module and the `re` that it brings take a tenth of a small job's time. Type checkers see the
real names. At run time, most of them need only exist.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import (
        Any,
        BinaryIO,
        Generic,
        NamedTuple,
        NoReturn,
        Protocol,
        Self,
        TypeVar,
        dataclass_transform,
    )
else:
    from collections import namedtuple

    Any = BinaryIO = NoReturn = Protocol = Self = object

    def TypeVar(_name):
        return object

    def dataclass_transform():
        return lambda cls: cls

    class Generic:
        def __class_getitem__(cls, _parameters):
            return cls

    class _NamedTupleMaker(type):
        def __new__(cls, name, _bases, body):
            fields = type(name, (), body).__annotations__  # from Python 3.14, `body` lacks them
            defaults = [body.pop(field) for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults)
            for attribute, value in body.items():
                setattr(made, attribute, value)
            return made

    NamedTuple = type.__new__(_NamedTupleMaker, "NamedTuple", (), {})

__all__ = [
    "TYPE_CHECKING",
    "Any",
    "BinaryIO",
    "Generic",
    "NamedTuple",
    "NoReturn",
    "Protocol",
    "Self",
    "TypeVar",
    "dataclass_transform",
]
