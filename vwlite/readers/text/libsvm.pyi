from typing import final

from vwlite.readers.text.lines import LineParser

@final
class LibsvmParser(LineParser): ...
