// Scalars and small vectors, for host and device.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "core/portability.hpp"

namespace lucerna {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kTwoPi = 2 * kPi;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// An index that refers to nothing.
inline constexpr std::uint32_t kNone = 0xffffffffU;

inline constexpr double kLightSpeed = 299.792458;  // mm/ns
inline constexpr double kHc = 1239.841984332;      // eV nm

template <class T>
LUCERNA_HD constexpr T square(T x) {
    return x * x;
}

// One instruction on both backends, which std::fmin is not on the host. Neither argument may be NaN.
template <class T>
LUCERNA_HD constexpr T min(T a, T b) {
    return b < a ? b : a;
}
template <class T>
LUCERNA_HD constexpr T max(T a, T b) {
    return a < b ? b : a;
}
#ifdef __CUDA_ARCH__
LUCERNA_HD float min(float a, float b) { return fminf(a, b); }
LUCERNA_HD float max(float a, float b) { return fmaxf(a, b); }
#endif

template <class T>
LUCERNA_HD constexpr T clamp(T x, T low, T high) {
    return min(max(x, low), high);
}

LUCERNA_HD float inverse_sqrt(float x) {
#ifdef __CUDA_ARCH__
    return rsqrtf(x);
#else
    return 1.0f / std::sqrt(x);
#endif
}
LUCERNA_HD double inverse_sqrt(double x) { return 1.0 / std::sqrt(x); }

template <class T>
struct Vector2 {
    T x, y;
    bool operator==(const Vector2&) const = default;
};

template <class T>
struct Vector3 {
    T x, y, z;

    bool operator==(const Vector3&) const = default;
    LUCERNA_HD constexpr T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    LUCERNA_HD constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }

    friend LUCERNA_HD constexpr Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend LUCERNA_HD constexpr Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend LUCERNA_HD constexpr Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
    friend LUCERNA_HD constexpr Vector3 operator*(T s, Vector3 a) { return {s * a.x, s * a.y, s * a.z}; }
    friend LUCERNA_HD constexpr Vector3 operator*(Vector3 a, T s) { return s * a; }
    friend LUCERNA_HD constexpr Vector3 operator/(Vector3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
};

using Vec2 = Vector2<float>;
using Vec3 = Vector3<float>;
using DVec2 = Vector2<double>;
using DVec3 = Vector3<double>;

LUCERNA_HD constexpr Vec3 to_float(DVec3 v) { return {float(v.x), float(v.y), float(v.z)}; }
LUCERNA_HD constexpr DVec3 to_double(Vec3 v) { return {v.x, v.y, v.z}; }

template <class T>
LUCERNA_HD constexpr T dot(Vector3<T> a, Vector3<T> b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
LUCERNA_HD constexpr Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
LUCERNA_HD T length(Vector3<T> v) {
    return std::sqrt(dot(v, v));
}

template <class T>
LUCERNA_HD Vector3<T> normalize(Vector3<T> v) {
    return inverse_sqrt(dot(v, v)) * v;
}

/// The largest magnitude among the components.
template <class T>
LUCERNA_HD T max_abs(Vector3<T> v) {
    return max(std::fabs(v.x), max(std::fabs(v.y), std::fabs(v.z)));
}

template <class T>
bool is_finite(Vector3<T> v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

/// A unit vector at right angles to `v`.
template <class T>
LUCERNA_HD Vector3<T> perpendicular(Vector3<T> v) {
    return normalize(std::fabs(v.x) > std::fabs(v.z) ? Vector3<T>{-v.y, v.x, 0} : Vector3<T>{0, -v.z, v.y});
}

/// Turns `v`, given about +z, into the frame of the unit vector `w`, as CLHEP's rotateUz does.
template <class T>
LUCERNA_HD Vector3<T> rotate_z_to(Vector3<T> v, Vector3<T> w) {
    const T rho2 = w.x * w.x + w.y * w.y;
    if (rho2 < T(1e-30)) return w.z >= 0 ? v : Vector3<T>{-v.x, v.y, -v.z};
    const T over_rho = inverse_sqrt(rho2), c = w.x * over_rho, s = w.y * over_rho;
    return v.x * Vector3<T>{c * w.z, s * w.z, -rho2 * over_rho} + v.y * Vector3<T>{-s, c, 0} + v.z * w;
}

/// The cosine and sine of `turns` whole turns.
LUCERNA_HD Vec2 unit_circle(float turns) {
    Vec2 point{};
#ifdef __CUDA_ARCH__
    sincospif(2.0f * turns, &point.y, &point.x);
#else
    sincosf(float(kTwoPi) * turns, &point.y, &point.x);
#endif
    return point;
}

/// The same in a third of the instructions on a GPU, with an angle that may be wrong by 1e-6. For random angles.
LUCERNA_HD Vec2 rough_unit_circle(float turns) {
#ifdef __CUDA_ARCH__
    const float angle = float(kTwoPi) * (turns - rintf(turns)), x = __cosf(angle), y = __sinf(angle);
    const float to_unit = 1.5f - 0.5f * (x * x + y * y);
    return {to_unit * x, to_unit * y};
#else
    return unit_circle(turns);
#endif
}

/// The unit vector of the given polar cosine, with its azimuth in turns.
LUCERNA_HD Vec3 polar_direction(float cos_theta, float turns) {
    const float sin_theta = std::sqrt(max(0.0f, 1.0f - cos_theta * cos_theta));
    const Vec2 azimuth = unit_circle(turns);
    return {sin_theta * azimuth.x, sin_theta * azimuth.y, cos_theta};
}

LUCERNA_HD std::uint32_t float_bits(float x) {
#ifdef __CUDA_ARCH__
    return __float_as_uint(x);
#else
    return std::bit_cast<std::uint32_t>(x);
#endif
}

}  // namespace lucerna
