"""Notes the environment variables that are read. Python has no audit event for that."""

from __future__ import annotations

import os
from contextlib import ExitStack
from sys import _getframe
from typing import Any

from .actors import actor_of, contexts_for
from .ledger import Context, Ledger
from .sources import Sources


def watch_environment(sources: Sources, ledger: Ledger, undo: ExitStack) -> None:
    for environ in (os.environ, getattr(os, "environb", None)):
        if environ is not None:
            undo.callback(vars(environ).update, dict(vars(environ)))
            _watch(environ, sources, ledger)


def _watch(environ: Any, sources: Sources, ledger: Ledger) -> None:
    """Every look-up passes its key through `encodekey`, and every listing through `decodekey`."""
    encode, decode = environ.encodekey, environ.decodekey
    # The keys that a listing gave. To look those up is only to copy the whole.
    listed: dict[Any, Any] = {}

    def contexts() -> list[Context]:
        actor, _ = actor_of(_getframe(2), sources)
        return [] if actor == "runner" else contexts_for(actor, ledger)

    def encodekey(key: Any) -> Any:
        encoded = encode(key)
        try:
            if listed.get(encoded) is not key:
                for context in contexts():
                    context.inputs.add(f"variable:{os.fsdecode(encoded)}")
        except Exception as error:
            ledger.absorb(error)
        return encoded

    def decodekey(encoded: Any) -> Any:
        try:
            if encoded == next(iter(environ._data), None):
                for context in contexts():
                    context.reads_environment = True
        except Exception as error:
            ledger.absorb(error)
        return listed.setdefault(encoded, decode(encoded))

    environ.encodekey, environ.decodekey = encodekey, decodekey
