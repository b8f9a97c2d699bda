from collections.abc import Callable

class Keys:
    header: list[str]
    def __init__(
        self,
        header: list[str],
        on_unknown: Callable[[str], object] | None = ...,
        refuses_zero: bool = ...,
    ) -> None: ...
