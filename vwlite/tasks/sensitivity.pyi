from vwlite.tasks.scalar import ScalarTask

class ConfidenceTask(ScalarTask): ...

class ActiveTask(ScalarTask):
    queries: int
