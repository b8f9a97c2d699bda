from collections.abc import Iterable

class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None: ...
