"""When a Workspace writes its files: only on success, and only in the process that opened it."""

import os
import sys
import threading
import warnings
import weakref

from vwlite.core.errors import VwliteError
from vwlite.options.config import ALL_OUTPUTS
from vwlite.training.session import Session
from vwlite.workspace.opening import warn_of_model


class Lifetime:
    """Ends a Workspace's session, and holds the lock that threads and forks wait for."""

    def __init__(self, session: Session, is_saved: bool, lock: "threading.RLock") -> None:
        """With `is_saved`, the files already hold the model as it is now."""
        self.lock = lock
        self.is_finished = False
        self._session = session
        self._is_saved = is_saved
        self.writes_files = bool(session.config.paths(ALL_OUTPUTS))
        self._owns_files = True
        self._is_cut_short = False
        self._failure: VwliteError | None = None
        self._has_learned_since_fork = False
        self._earlier_crash = _last_crash()
        with _registry_lock:
            _lifetimes.add(self)

    def note_learning(self, is_whole: bool) -> None:
        """Record that a call of `learn` has ended, and whether it learned all its lines."""
        self._is_cut_short = not is_whole
        self._has_learned_since_fork = True
        self._earlier_crash = _last_crash()  # an interactive session lives on after one

    def finish(self) -> None:
        if self._failure:
            raise self._failure
        if self.is_finished:
            return
        self.is_finished = True
        if not self._owns_files:
            self._session.finish_pass()
            if self._has_learned_since_fork and self.writes_files:
                warnings.warn(
                    "a forked process does not write the files of its parent's Workspace; "
                    "use save() to keep what it has learned",
                    stacklevel=3,
                )
        elif self._session.has_learned or not self._is_saved:
            try:
                outcome = self._session.finish()
            except VwliteError as error:
                self._failure = error  # so that trying again does not seem to succeed
                raise
            if self._session.has_learned and self._session.config.takes_named_rows:
                warn_of_model(outcome, outcome.trainer.callbacks)

    def abandon(self) -> None:
        """End without writing any file but the predictions so far."""
        self.is_finished = True
        self._session.close()

    def finish_unless_failed(self) -> None:
        """Finish a Workspace that was dropped, or was still open when the program ended."""
        if self.is_finished or not self._owns_files:
            return
        if not self._is_cut_short and _last_crash() == self._earlier_crash:
            self.finish()
            return
        self.abandon()
        if self._session.has_learned:
            warnings.warn(
                "a Workspace was left unfinished after an error, so its model was not written; "
                "call finish() to write it regardless",
                stacklevel=1,
            )

    def disown_files(self) -> None:
        """Leave the files to the process that this one was forked from."""
        self._owns_files = self._has_learned_since_fork = False
        self._session.release_files()


def _last_crash() -> int:
    """Return the identity of the last exception that nothing caught, which Python keeps."""
    return id(sys.__dict__.get("last_value"))  # hasattr would build an error for every line


_lifetimes: weakref.WeakSet[Lifetime] = weakref.WeakSet()
_registry_lock = threading.RLock()
_locked: list[Lifetime] = []


def _before_fork() -> None:
    """Wait for calls on other threads, so that the child gets whole models and free locks."""
    _registry_lock.acquire()
    for lifetime in list(_lifetimes):
        lifetime.lock.acquire()
        _locked.append(lifetime)


def _after_fork() -> None:
    while _locked:
        _locked.pop().lock.release()
    _registry_lock.release()


def _in_child() -> None:
    for lifetime in _locked:
        lifetime.disown_files()
    _after_fork()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
