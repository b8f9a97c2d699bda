"""A job on a Dask cluster.

The driver (`job`, `run`, `ledger`) hands out tasks and adds up their reports. The workers (`tasks`,
`reading`) read shards, learn, and merge. A task's result depends on its arguments alone, so one
that is lost with its worker is simply run again. Only `workers` knows Dask.
"""
