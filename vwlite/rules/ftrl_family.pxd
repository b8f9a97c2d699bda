from vwlite.rules.rule cimport Rule


cdef class FtrlFamily(Rule):
    cdef float alpha
    cdef float beta
    cdef float l2
