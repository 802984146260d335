// Numbers of about 48 bits held as two floats, so that kernels need no double arithmetic.
// Errors are absolute: about 2^-47 of the largest term that went into a result.
#pragma once

#include "core/math.hpp"

namespace lucerna {

struct Wide {
    float hi, lo;
};

struct WideVec {
    Vec3 hi, lo;
    LUCERNA_HD Wide x() const { return {hi.x, lo.x}; }
    LUCERNA_HD Wide y() const { return {hi.y, lo.y}; }
    LUCERNA_HD Wide z() const { return {hi.z, lo.z}; }
};

LUCERNA_HD WideVec join(Wide x, Wide y, Wide z) { return {{x.hi, y.hi, z.hi}, {x.lo, y.lo, z.lo}}; }

inline Wide to_wide(double x) { return {float(x), float(x - double(float(x)))}; }
inline WideVec to_wide(DVec3 v) { return join(to_wide(v.x), to_wide(v.y), to_wide(v.z)); }
inline double to_double(Wide x) { return double(x.hi) + double(x.lo); }
inline DVec3 to_double(const WideVec& v) { return to_double(v.hi) + to_double(v.lo); }

/// A sum that the compiler may not fuse with a product.
LUCERNA_HD float rounded_sum(float a, float b) {
#ifdef __CUDA_ARCH__
    return __fadd_rn(a, b);
#else
    return a + b;
#endif
}

/// a + b, exactly (Knuth).
LUCERNA_HD Wide exact_sum(float a, float b) {
    const float sum = rounded_sum(a, b), b_part = rounded_sum(sum, -a), a_part = rounded_sum(sum, -b_part);
    return {sum, rounded_sum(rounded_sum(a, -a_part), rounded_sum(b, -b_part))};
}

/// a * b, exactly. Both ways give the same bits; the host's needs no fused multiply-add.
LUCERNA_HD Wide exact_product(float a, float b) {
#ifdef __CUDA_ARCH__
    const float product = __fmul_rn(a, b);
    return {product, __fmaf_rn(a, b, -product)};
#else
    return to_wide(double(a) * double(b));
#endif
}

/// Makes `hi` the float nearest to the value again.
LUCERNA_HD Wide tidy(Wide x) {
    const float sum = rounded_sum(x.hi, x.lo);
    return {sum, rounded_sum(x.lo, rounded_sum(x.hi, -sum))};
}

/// A sum that is not yet tidy, for the middle of a longer one.
LUCERNA_HD Wide accumulate(Wide a, Wide b) {
    const Wide sum = exact_sum(a.hi, b.hi);
    return {sum.hi, sum.lo + (a.lo + b.lo)};
}

LUCERNA_HD Wide operator-(Wide a) { return {-a.hi, -a.lo}; }
LUCERNA_HD Wide operator+(Wide a, Wide b) { return tidy(accumulate(a, b)); }
LUCERNA_HD Wide operator-(Wide a, Wide b) { return a + -b; }

LUCERNA_HD Wide operator*(Wide a, Wide b) {
    const Wide product = exact_product(a.hi, b.hi);
    return {product.hi, product.lo + a.hi * b.lo + a.lo * b.hi};
}

LUCERNA_HD Wide wide_sqrt(Wide x) {
    if (x.hi <= 0) return {0, 0};
    const float root = std::sqrt(x.hi);
    return tidy({root, (x - exact_product(root, root)).hi / (2 * root)});
}

LUCERNA_HD WideVec operator+(const WideVec& a, const WideVec& b) {
    return join(a.x() + b.x(), a.y() + b.y(), a.z() + b.z());
}
LUCERNA_HD WideVec operator-(const WideVec& a, const WideVec& b) {
    return join(a.x() - b.x(), a.y() - b.y(), a.z() - b.z());
}

LUCERNA_HD Wide dot(const WideVec& a, const WideVec& b) {
    return accumulate(a.x() * b.x(), a.y() * b.y()) + a.z() * b.z();
}

/// a - b in float, with an error relative to the difference however large the two are.
LUCERNA_HD Vec3 difference(const WideVec& a, const WideVec& b) { return (a.hi - b.hi) + (a.lo - b.lo); }

/// The point `p + t * direction`.
LUCERNA_HD WideVec advance(const WideVec& p, float t, Vec3 direction) {
    return join(p.x() + exact_product(t, direction.x), p.y() + exact_product(t, direction.y),
                p.z() + exact_product(t, direction.z));
}

}  // namespace lucerna
