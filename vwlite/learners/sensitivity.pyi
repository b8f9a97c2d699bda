from vwlite.learners.scalar import ScalarLearner

class ConfidentLearner(ScalarLearner): ...

class ActiveLearner(ScalarLearner):
    queries: int
