"""A row's logged label, from its action, its cost or reward, and its propensity."""

from vwlite.core.batch cimport LABELLED
from vwlite.core.cell_view cimport Text
from vwlite.core.lists cimport add_logged
from vwlite.readers.tables.cells cimport category_cell, number_cell
from vwlite.readers.tokens.numbers cimport FINITE, MISSING, Reading


cdef class LoggedCells:
    def __init__(self, settings, Vocabulary words not None, dict cells not None, DecimalMark mark):
        """Take the cells by their roles."""
        self.actions, self.probabilities = cells.get("action"), cells.get("propensity")
        self.costs = cells.get("reward", cells.get("cost_column"))
        self.sign = -1 if settings.reward else 1
        self.uniform_probability = settings.uniform_probability
        self.words, self.mark, self.keeps_names = words, mark, settings.reads_names

    cdef const char* read(self, size_t index, Batch batch, Row* row) except? NULL nogil:
        """Label the row, unless it has none of the three. Return any role that is at fault."""
        cdef Text word = Text(NULL, 0)
        cdef float cost = 0, probability = self.uniform_probability
        cdef Reading cost_reading = MISSING, chance_reading = MISSING
        if self.actions is not None:
            word = category_cell(self.actions.view, index)
        if self.costs is not None:
            cost_reading = number_cell(self.costs.view, index, self.mark, &cost)
        if self.probabilities is not None:
            chance_reading = number_cell(self.probabilities.view, index, self.mark, &probability)
        if word.size == 0 and cost_reading == MISSING and chance_reading == MISSING:
            return NULL
        number = self.words.bucket_for(word.start, word.size)[0] if word.size else 0
        if number == 0:
            return b"action"
        if cost_reading != FINITE:
            return b"reward" if self.sign < 0 else b"cost_column"
        if not (self.uniform_probability or (chance_reading == FINITE and 0 < probability <= 1)):
            return b"propensity"
        row.role, row.label = LABELLED, 0 - cost if self.sign < 0 else cost
        add_logged(batch, number - 1, row.label, probability, 0, self.keeps_names)
        return NULL
