"""What only C can ask of the processor."""


cdef extern from *:
    """
    #ifdef __x86_64__
    #define RUNS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    #define HAS_AVX512(part) __builtin_cpu_supports("avx512" part)
    #define RUNS_AVX512 (RUNS_AVX2 && HAS_AVX512("f") && HAS_AVX512("bw") && HAS_AVX512("dq") \\
                         && HAS_AVX512("vl") && HAS_AVX512("vbmi") && HAS_AVX512("vbmi2"))
    #else
    #define RUNS_AVX2 0
    #define RUNS_AVX512 0
    #endif
    #ifdef __aarch64__
    #define RUNS_NEON 1
    #else
    #define RUNS_NEON 0
    #endif
    """
    bint RUNS_AVX2, RUNS_AVX512, RUNS_NEON


def runs_avx2():
    return RUNS_AVX2


def runs_avx512():
    return RUNS_AVX512


def runs_neon():
    return RUNS_NEON
