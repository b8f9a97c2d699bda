from vwlite.rules.rule cimport Rule


cdef class FtrlFamily(Rule):
    cdef float alpha, beta, l2
