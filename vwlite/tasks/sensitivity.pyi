from vwlite.tasks.scalar import ScalarLearner

class ConfidentLearner(ScalarLearner): ...

class ActiveLearner(ScalarLearner):
    queries: int
