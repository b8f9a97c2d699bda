"""Where the `vwlite` command starts."""

import gc
from typing import NoReturn


def main() -> NoReturn:
    gc.disable()  # what the imports make never becomes garbage, so no collection need visit it
    from vwlite.cli.main import main as run

    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    main()
