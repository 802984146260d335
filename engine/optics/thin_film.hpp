// Coherent thin films between two thick media, by transfer matrices. An index is n + ik, with k >= 0 absorbing.
#pragma once

#include "optics/complex.hpp"

namespace lucerna {

struct Film {
    Complex index;
    float thickness;  // nm
};

/// Shares of the incident power.
struct Powers {
    float reflected, transmitted;

    LUCERNA_HD float absorbed() const { return max(1.0f - reflected - transmitted, 0.0f); }
};

struct PolarisedPowers {
    Powers s, p;

    /// For light with this fraction of its power in S.
    LUCERNA_HD Powers mixed(float s_fraction) const {
        return {p.reflected + s_fraction * (s.reflected - p.reflected),
                p.transmitted + s_fraction * (s.transmitted - p.transmitted)};
    }
};

/// A plane wave in the clear medium that it comes from.
struct PlaneWave {
    float index, cosine, wavelength;

    LUCERNA_HD PlaneWave(float medium_index, float cos_theta, float wavelength_nm)
        : index(medium_index), cosine(clamp(cos_theta, 1e-9f, 1.0f)), wavelength(wavelength_nm) {}

    /// N cos(theta) in a medium of index N. Working from the difference of the indices keeps grazing angles exact.
    LUCERNA_HD Complex normal_index(Complex n) const {
        return upper_root({(n.re - index) * (n.re + index) - square(n.im) + square(index * cosine), 2 * n.re * n.im});
    }

    /// The same within a film, where nothing depends on its sign or its being exactly zero, at the critical angle.
    LUCERNA_HD Complex normal_index(const Film& film) const {
        constexpr float kLeast = 1e-6f;
        const Complex q = normal_index(film.index);
        return max_abs(q) < kLeast ? Complex{kLeast, 0} : q;
    }

    /// The phase across a film, in turns.
    LUCERNA_HD Complex turns(const Film& film, Complex q) const { return film.thickness / wavelength * q; }
};

/// The tangential fields of one polarisation, carried from the far side of a stack towards the light.
/// For S they are E and H, with the admittance q; for P they are H and E, with q / N^2.
struct StackFields {
    Complex first, second;
    float onward;  ///< the power that leaves by the far side, on the scale of the fields

    LUCERNA_HD explicit StackFields(Complex admittance) : first{1, 0}, second(admittance), onward(admittance.re) {}

    /// Applies Abeles' matrix times exp(i delta), whose entries stay bounded however thick the film is.
    /// `h` is (1 - exp(2 i delta)) / 2, and `decay` is |exp(i delta)|^2.
    LUCERNA_HD void cross(Complex admittance, Complex h, float decay) {
        const Complex a = first + h * (second * reciprocal(admittance) - first);
        const Complex b = second + h * (first * admittance - second);
        const float scale = 1.0f / max(max(max_abs(a), max_abs(b)), 1e-15f);
        first = scale * a;
        second = scale * b;
        onward *= decay * square(scale);
    }

    LUCERNA_HD Powers powers(float admittance) const {
        const float over_incident = 1.0f / max(norm(admittance * first + second), 1e-30f);
        const float reflected = min(norm(admittance * first - second) * over_incident, 1.0f);
        return {reflected, clamp(4 * admittance * onward * over_incident, 0.0f, 1.0f - reflected)};
    }
};

/// `films(j)` is the j-th of `count` films in the order met, and `last` the index of the medium beyond them.
template <class Films>
LUCERNA_HD PolarisedPowers solve_films(const PlaneWave& wave, const Films& films, std::uint32_t count, Complex last) {
    const Complex q_last = wave.normal_index(last);
    StackFields s(q_last), p(q_last * reciprocal(last * last));
    for (std::uint32_t j = count; j-- > 0;) {
        const Film film = films(j);
        const Complex q = wave.normal_index(film), turns = wave.turns(film, q);
        const Vec2 phase = unit_circle(turns.re);
        // Written with expm1 and the half angle, h keeps its precision as the phase goes to zero.
        const float loss = -std::expm1(-2 * float(kTwoPi) * turns.im), decay = 1.0f - loss;
        const Complex h{0.5f * loss + decay * square(phase.y), -decay * phase.x * phase.y};
        s.cross(q, h, decay);
        p.cross(q * reciprocal(film.index * film.index), h, decay);
    }
    return {s.powers(wave.index * wave.cosine), p.powers(wave.cosine / wave.index)};
}

/// The `films` of a bare interface.
struct NoFilms {
    LUCERNA_HD Film operator()(std::uint32_t) const { return {}; }
};

}  // namespace lucerna
