"""Where a `Brain` gets its answers: an engine, or a file's record until a step needs the model."""

import warnings

from labile.api.readers import BrainReader, EngineReader, RecordReader
from labile.runs.run import Run
from labile_core.engine.engine import Engine
from labile_core.errors import LabileError
from labile_core.names import HOME_CONTEXT


class BrainSource:
    def __init__(self, reader: EngineReader | RecordReader):
        self.reader = reader

    @property
    def engine(self) -> Engine:
        if isinstance(self.reader, RecordReader):
            warnings.warn("That is not in the record, so the steps are run again.", stacklevel=4)
            self.reader = EngineReader(replayed(self.reader.run))
        return self.reader.engine

    def reader_in(self, context: str) -> BrainReader:
        return self.reader if context == HOME_CONTEXT else EngineReader(self.engine)

    def copy(self) -> "BrainSource":
        if isinstance(self.reader, RecordReader):  # A record never changes.
            return BrainSource(self.reader)
        return BrainSource(EngineReader(self.reader.engine.copy()))


def replayed(run: Run) -> Engine:
    """Run the branch in view under this model. A step that it refuses is left out."""
    engine = run.setup.engine()
    for step in run.branch.steps:
        try:
            engine.apply(step)
        except LabileError as error:
            warnings.warn(f"The step '{step.text()}' is left out. {error}", stacklevel=3)
    return engine
