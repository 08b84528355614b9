"""`labile.load`: a brain from a `.labile` file."""

import warnings
from dataclasses import replace
from pathlib import Path

from labile import files
from labile.api.brain import Brain
from labile.api.readers import EngineReader, RecordReader
from labile.api.source import replayed
from labile.runs.run import Bounds
from labile.storage import file
from labile_core import names, revision
from labile_core.engine.systems import Abstractor, Encoder, UserCallbacks
from labile_core.errors import LabileError, quote


def load(
    path: str | Path,
    *,
    branch: str | None = None,
    rerun: bool = False,
    encoder: Encoder | None = None,
    abstractor: Abstractor | None = None,
) -> Brain:
    """Open a `.labile` file, at the end of one branch.

    If another revision of the model saved it, the brain shows what was recorded, with a warning.

    Args:
        path: The file.
        branch: The branch's name. By default, the one that was in view.
        rerun: Run another revision's steps under this model, instead of showing its record.
        encoder: The brain's own encoder, if it had one. Only new sentences need it.
        abstractor: The brain's own abstractor, likewise.
    """
    path = files.as_path(path)
    run = file.loaded(files.read_bytes(path, file.LARGEST_FILE), str(path), Bounds())
    name = run.view.branch if branch is None else names.name(branch, "The branch")
    run = run.looking(branch=run.named(name).name).alone()
    kept = run.setup.callbacks or UserCallbacks()
    if not (encoder is None or callable(encoder)):
        raise LabileError(f"The encoder must be a function, not {quote(encoder)}.")
    callbacks = UserCallbacks(encoder, abstractor, kept.vectors, kept.abstracts)
    run = replace(run, setup=replace(run.setup, callbacks=callbacks))
    record = run.branch.record
    if record and not rerun:
        warnings.warn(
            f"{path} was saved by revision {record.revision} of the model, and this is revision "
            f"{revision.REVISION}. It shows what was recorded until a step or a test runs "
            "it again under this model. load(..., rerun=True) does that at once.",
            stacklevel=2,
        )
        return Brain._of(RecordReader(run, record))
    return Brain._of(EngineReader(replayed(run)))
