// The functions of planes and quadrics in double, with bounds on their values in a box.
#pragma once

#include <numeric>

#include "core/affine.hpp"

namespace lucerna {

/// A surface function of second degree, within the cube from -1 to 1.
struct Polynomial {
    double constant = 0;
    std::array<double, 9> terms{};  ///< x, y, z, xy, xz, yz, xx, yy, zz

    /// A bound above its values for a `sign` of 1, and below them for -1.
    double bound(double sign) const {
        double sum = sign * constant;
        for (std::size_t i = 0; i < terms.size(); ++i) sum += i < 6 ? std::fabs(terms[i]) : max(sign * terms[i], 0.0);
        return sign * sum;
    }
    bool is_within(double tolerance) const { return bound(-1) > -tolerance && bound(1) < tolerance; }

    /// Takes away the multiple of `other` that leaves the least variation, and returns the factor.
    double reduce_by(const Polynomial& other) {
        const double norm = std::inner_product(other.terms.begin(), other.terms.end(), other.terms.begin(), 0.0);
        if (norm == 0) return 0;
        const double factor = std::inner_product(terms.begin(), terms.end(), other.terms.begin(), 0.0) / norm;
        constant -= factor * other.constant;
        for (std::size_t i = 0; i < terms.size(); ++i) terms[i] -= factor * other.terms[i];
        return factor;
    }
};

/// dot(squares, p * p) + dot(linear, p) + constant, at p = `to_piece` of a point.
struct FaceFunction {
    Affine to_piece;
    DVec3 squares, linear;
    double constant;

    Polynomial in(const Affine& block) const {
        const Affine map = to_piece * block;
        const auto scaled = [this](DVec3 v) { return DVec3{squares.x * v.x, squares.y * v.y, squares.z * v.z}; };
        const auto column = [&map](int i) { return DVec3{map.rows[0][i], map.rows[1][i], map.rows[2][i]}; };
        const auto bend = [&](int i, int j) { return dot(column(i), scaled(column(j))); };
        const DVec3 slope = map.transposed(2.0 * scaled(map.shift) + linear);
        return {dot(scaled(map.shift) + linear, map.shift) + constant,
                {slope.x, slope.y, slope.z, 2 * bend(0, 1), 2 * bend(0, 2), 2 * bend(1, 2), bend(0, 0), bend(1, 1),
                 bend(2, 2)}};
    }

    FaceFunction negated() const { return {to_piece, -squares, -linear, -constant}; }
};

}  // namespace lucerna
