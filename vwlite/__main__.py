"""Where the `vwlite` command starts."""

import gc
import os
import sys
from contextlib import nullcontext

from vwlite.core.finder import ModuleFinder
from vwlite.core.typing import NoReturn

LARGE_FILE_BYTES = 32 << 20


def main() -> NoReturn:
    gc.disable()  # what the imports make never becomes garbage, so no collection need visit it
    sys.meta_path.insert(0, ModuleFinder())
    from vwlite.core.heap import WarmingHeap, keep_freed_memory

    keep_freed_memory()
    sizes = (os.path.getsize(word) for word in sys.argv[1:] if os.path.isfile(word))
    with WarmingHeap() if sum(sizes) > LARGE_FILE_BYTES else nullcontext():
        from vwlite.cli.main import main as run

    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    main()
