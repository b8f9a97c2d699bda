"""One model from several that set out from the same base: for --merge, and for a cluster.

`delta_of` finds what each has learned, `combine` joins two changes, and `merged` applies the
result to the base. docs/cluster.md gives the formulas.
"""
