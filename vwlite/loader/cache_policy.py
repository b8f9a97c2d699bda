"""Whether a run reads a cache, builds one, or leaves the file at that path alone."""

import os

from vwlite.callbacks import Callbacks
from vwlite.core.errors import DataError
from vwlite.core.typing import TYPE_CHECKING, Any
from vwlite.options.config import Config
from vwlite.readers.blocks import DamagedCache, Reader
from vwlite.readers.datasets import partition_values
from vwlite.readers.formats import format_of, paths_of
from vwlite.readers.streams import can_read_again, is_rereadable, standard_input_has_data

if TYPE_CHECKING:
    from vwlite.readers.cache import CacheReader


def cache_path(config: Config) -> str | None:
    if config.cache and not config.cache_file and config.data:
        first = config.data[0]
        if os.path.isdir(first):  # inside a dataset, it would upset other readers
            return os.path.abspath(first) + ".cache"
        if is_rereadable(first):
            return first + ".cache"
    return config.cache_file


class CachePolicy:
    """Decides on a valid `cache` to read, or a `target` path to build one at, or neither."""

    def __init__(self, config: Config, reader: Reader, callbacks: Callbacks, trust: bool) -> None:
        """With `trust`, a stream's cache is used whatever the stream now holds."""
        self.sources = _identity(config)
        self.header = {"names": reader.names, "settings": reader.settings, "sources": self.sources}
        self.cache: CacheReader | None = None
        self.has_data = True
        self.target = path = cache_path(config)
        if path and os.path.exists(path) and (trust or not config.kill_cache):
            if trust:
                self.has_data = self.sources is not None
            elif not config.data:
                self.has_data = not config.no_stdin and standard_input_has_data()
            self._examine(path, callbacks)
        if config.examples:
            self.target = None  # it would hold only part of the data

    @property
    def input_size(self) -> int | None:
        return None if self.sources is None else sum(size for _, size, *_ in self.sources)

    def _examine(self, path: str, callbacks: Callbacks) -> None:
        from vwlite.readers.cache import CacheReader, is_cache  # most runs need not import it

        try:
            if not os.path.isfile(path) or not is_cache(path):
                self.target = None
                problem = f"{path} is not a vwlite cache, and only -k overwrites it"
                if not self.has_data:
                    raise DataError(f"{problem}; there is no data to read instead")
                callbacks.warn(f"{problem}; going on without it")
                return
            with open(path, "rb") as file:
                cache = CacheReader(file, path)
            if stale := self._staleness(cache.header):
                raise DamagedCache(f"the cache {path} is stale: {stale}")
            self.cache = cache
        except OSError as error:
            raise DataError(f"cannot read the cache {path}: {error.strerror}") from error
        except DamagedCache as error:
            self.give_up(error, callbacks)

    def give_up(self, error: DamagedCache, callbacks: Callbacks) -> None:
        self.cache = None
        if not self.has_data:
            raise DataError(f"{error}; give the data with -d to rebuild it") from None
        callbacks.warn(f"{error}; rebuilding it")

    def _staleness(self, found: dict[str, object]) -> str | None:
        import json  # likewise

        wanted = json.loads(json.dumps(self.header))
        if found.get("settings") != wanted["settings"]:
            return "it was made with other options"
        if self.has_data and (
            wanted["sources"] is None or found.get("sources") != wanted["sources"]
        ):
            return "it was made from other data, or the data has changed"
        return None


def _identity(config: Config) -> list[list[Any]] | None:
    """Identify the files, or return None for a stream. The ctime catches a backdated edit."""
    paths = paths_of(config)
    if not can_read_again(paths):
        return None
    identities = []
    for path in paths:
        status = os.stat(path)
        # Renaming a partition's folder changes its rows, but nothing about its files.
        partitions = partition_values(path) if format_of(config, path).has_partitions else {}
        times = status.st_mtime_ns, status.st_ctime_ns
        identities.append([status.st_ino, status.st_size, *times, *partitions.items()])
    return identities
