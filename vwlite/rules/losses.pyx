"""The losses, as functions of a clipped score p and a label y.

The invariant steps are those of Karampatziakis and Langford, "Online Importance Weight Aware
Updates", UAI 2011.
"""

from libc.math cimport copysignf, exp, expf, expm1, fabsf, log, log1p, logf


cdef float ONE = 1  # a bare literal would turn the arithmetic into double
cdef float TWO = 2
cdef float SMALL_STEP = 1e-6  # below which the plain step is as good, and safer


def make_loss(config):
    name = config.loss_function
    if name == "logistic":
        return Logistic(*config.logistic_labels)
    if name == "quantile":
        return Quantile(config.quantile_tau)
    if name == "expectile":
        return Expectile(config.expectile_q)
    return {"squared": Squared, "classic": Classic, "hinge": Hinge, "poisson": Poisson}[name]()


cdef class Loss:
    cdef float value(self, float p, float y) noexcept nogil:
        pass

    cdef float dloss(self, float p, float y) noexcept nogil:
        pass

    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil:
        """Return the sum of infinitely many small steps of total size `rate`, where a step of 1
        moves p by `reach`. It never overshoots. This default is one plain step."""
        return -self.dloss(p, y) * rate

    def __call__(self, float p, float y):
        return self.value(p, y)


cdef class Classic(Loss):
    cdef float value(self, float p, float y) noexcept nogil:
        return (p - y) * (p - y)

    cdef float dloss(self, float p, float y) noexcept nogil:
        return TWO * (p - y)


cdef class Squared(Classic):
    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil:
        return squared_step(y - p, rate, reach)


cdef inline float squared_step(float error, float rate, float reach) noexcept nogil:
    if rate * reach < SMALL_STEP:
        return TWO * error * rate
    return error * (ONE - expf(-TWO * rate * reach)) / reach


cdef class Expectile(Loss):
    cdef float q

    def __init__(self, float q):
        self.q = q

    cdef inline float share(self, float p, float y) noexcept nogil:
        return self.q if y < p else ONE - self.q

    cdef float value(self, float p, float y) noexcept nogil:
        return self.share(p, y) * ((p - y) * (p - y))

    cdef float dloss(self, float p, float y) noexcept nogil:
        return self.share(p, y) * TWO * (p - y)

    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil:
        return squared_step(y - p, self.share(p, y) * rate, reach)


cdef class Hinge(Loss):
    cdef float value(self, float p, float y) noexcept nogil:
        return ONE - y * p if y * p < ONE else 0

    cdef float dloss(self, float p, float y) noexcept nogil:
        return -y if y * p < ONE else 0

    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil:
        cdef float shortfall = self.value(p, y)
        return y * (rate if rate * reach < shortfall else shortfall / reach)


cdef class Quantile(Loss):
    cdef float tau

    def __init__(self, float tau):
        self.tau = tau

    cdef float value(self, float p, float y) noexcept nogil:
        return self.tau * (y - p) if y > p else (ONE - self.tau) * (p - y)

    cdef float dloss(self, float p, float y) noexcept nogil:
        if y == p:
            return 0
        return -self.tau if y > p else ONE - self.tau

    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil:
        cdef float plain = -self.dloss(p, y) * rate
        return plain if fabsf(plain * reach) < fabsf(y - p) else (y - p) / reach


cdef class Logistic(Loss):
    """A label between `negative` and `positive` is a mix of the two."""

    cdef float negative, spread

    def __init__(self, float negative, float positive):
        self.negative, self.spread = negative, positive - negative
        self.is_logistic = True

    cdef inline float positive_share(self, float y) noexcept nogil:
        return (y - self.negative) / self.spread

    cdef inline bint is_mixed(self, float y) noexcept nogil:
        """Like `sign`, this has no branch on a pure label, which could not be predicted."""
        return min(fabsf(y - self.negative), fabsf(y - self.negative - self.spread)) > 0

    cdef inline float sign(self, float y) noexcept nogil:
        return copysignf(1, TWO * (y - self.negative) - self.spread)

    cdef float value(self, float p, float y) noexcept nogil:
        if not self.is_mixed(y):
            return softplus(-self.sign(y) * p)
        cdef float share = self.positive_share(y)
        return share * softplus(-p) + (ONE - share) * softplus(p)

    cdef float dloss(self, float p, float y) noexcept nogil:
        if not self.is_mixed(y):
            return logistic_dloss(p, self.sign(y))
        cdef float share = self.positive_share(y)
        return share * logistic_dloss(p, 1) + (ONE - share) * logistic_dloss(p, -1)

    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil:
        if not self.is_mixed(y):
            return logistic_step(p, self.sign(y), rate, reach)
        cdef float share = self.positive_share(y)
        return (
            share * logistic_step(p, 1, rate, reach)
            + (ONE - share) * logistic_step(p, -1, rate, reach)
        )


cdef inline float softplus(float x) noexcept nogil:
    # Not log1p: VW's loss is exactly 0 for a sure prediction, and its default update then rests.
    return logf(ONE + expf(x)) if x < 80 else x


cdef inline float logistic_dloss(float p, float y) noexcept nogil:
    return -y / (ONE + expf(y * p))


cdef inline float logistic_step(float p, float y, float rate, float reach) noexcept nogil:
    cdef float odds = expf(y * p)
    if rate * reach < SMALL_STEP:
        return y * rate / (ONE + odds)
    return -(y * lambert_excess(rate * reach + y * p + odds) + p) / reach


cdef inline float lambert_excess(double v) noexcept nogil:
    """Return W(exp(v)) - v, by one iteration of Fritsch, Shafer and Crowley (CACM 16, 1973)."""
    cdef double guess = 0.86 * v + 0.01 if v >= 1 else exp(0.8 * v - 0.65)
    cdef double residual = v - log(guess) - guess if v >= 1 else 0.2 * v + 0.65 - guess
    cdef double curve = 2 * (1 + guess) * (1 + guess + 2 * residual / 3)
    return guess * (1 + residual / (1 + guess) * (curve - residual) / (curve - 2 * residual)) - v


cdef float MAX_EXPONENT = 44  # keeps the square of exp(p) within float32


cdef class Poisson(Loss):
    cdef float value(self, float p, float y) noexcept nogil:
        p = bounded(p)
        return TWO * (y * (logf(y + <float>1e-6) - p) - (y - expf(p)))

    cdef float dloss(self, float p, float y) noexcept nogil:
        return expf(bounded(p)) - y  # half the true derivative, as in VW

    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil:
        cdef float mean = expf(bounded(p))
        if y <= 0:
            return -<float>log1p(mean * rate * reach) / reach
        if y * rate * reach > MAX_EXPONENT:
            return (logf(y) - p) / reach
        # The C library's log1pf and expm1f round differently on ARM, so these are in double.
        return y * rate - <float>log1p(mean * <float>expm1(y * rate * reach) / y) / reach


cdef inline float bounded(float p) noexcept nogil:
    return min(max(p, -MAX_EXPONENT), MAX_EXPONENT)
