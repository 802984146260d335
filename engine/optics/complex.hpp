// Complex numbers in float, for host and device.
#pragma once

#include "core/math.hpp"

namespace lucerna {

struct Complex {
    float re = 0, im = 0;

    friend LUCERNA_HD Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
    friend LUCERNA_HD Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
    friend LUCERNA_HD Complex operator*(float s, Complex a) { return {s * a.re, s * a.im}; }
    friend LUCERNA_HD Complex operator*(Complex a, Complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
};

/// The square of the modulus.
LUCERNA_HD float norm(Complex z) { return z.re * z.re + z.im * z.im; }

LUCERNA_HD float max_abs(Complex z) { return max(std::fabs(z.re), std::fabs(z.im)); }

/// For a modulus between 1e-18 and 1e18.
LUCERNA_HD Complex reciprocal(Complex z) { return 1.0f / norm(z) * Complex{z.re, -z.im}; }

/// For a divisor of any size. Division by zero gives zero.
LUCERNA_HD Complex quotient(Complex a, Complex b) {
    const float size = max_abs(b);
    return size > 0 ? (1.0f / size * a) * reciprocal(1.0f / size * b) : Complex{};
}

/// The root with both parts at or above zero, of a number in the upper half plane. An imaginary part of -0 is 0.
LUCERNA_HD Complex upper_root(Complex z) {
    const float larger = std::sqrt(0.5f * (std::sqrt(norm(z)) + std::fabs(z.re)));
    const float smaller = std::fabs(z.im) / max(2.0f * larger, 1e-30f);
    return z.re >= 0 ? Complex{larger, smaller} : Complex{smaller, larger};
}

}  // namespace lucerna
