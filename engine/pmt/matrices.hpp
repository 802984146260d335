// The amplitudes and layer matrices of a stack, as Opticks' `ll` and `comp` scans show them.
#pragma once

#include "optics/thin_film.hpp"

namespace lucerna {

/// Its entries are in the order 00, 01, 10, 11.
struct LayerMatrix {
    Complex m[4]{{1, 0}, {}, {}, {1, 0}};

    friend LUCERNA_HD LayerMatrix operator*(const LayerMatrix& a, const LayerMatrix& b) {
        return {{a.m[0] * b.m[0] + a.m[1] * b.m[2], a.m[0] * b.m[1] + a.m[1] * b.m[3],
                 a.m[2] * b.m[0] + a.m[3] * b.m[2], a.m[2] * b.m[1] + a.m[3] * b.m[3]}};
    }
};

/// Of a layer, or of the whole stack.
struct LayerBlock {
    Complex thickness, index, sine, cosine;
    Complex r_s, r_p, t_s, t_p;  ///< of the face towards the next layer
    LayerMatrix s, p;
};
static_assert(sizeof(LayerBlock) == 32 * sizeof(float));

/// Fills in the amplitudes at the face between two layers whose indices and cosines are known.
LUCERNA_HD void solve_face(LayerBlock& a, const LayerBlock& b) {
    const Complex own = a.index * a.cosine, next = b.index * b.cosine;
    const Complex crossed = b.index * a.cosine, recrossed = a.index * b.cosine;
    a.r_s = quotient(own - next, own + next);
    a.t_s = quotient(2 * own, own + next);
    a.r_p = quotient(crossed - recrossed, crossed + recrossed);
    a.t_p = quotient(2 * own, crossed + recrossed);
}

/// `layers(j)` is the j-th of `count` layers in the order met, the outer two included. Hands each one's block to
/// `take(j, block)`, and returns the stack's.
template <class Layers, class Take>
LUCERNA_HD LayerBlock walk_layers(const PlaneWave& wave, const Layers& layers, std::uint32_t count, const Take& take) {
    // These matrices grow as exp(Im delta). A stack is opaque long before this, and any more would overflow a float.
    float damping_left = 45;
    const float along = wave.index * std::sqrt((1 - wave.cosine) * (1 + wave.cosine));
    LayerBlock stack{}, before{{}, {wave.index, 0}, {along / wave.index, 0}, {wave.cosine, 0}};
    for (std::uint32_t j = 1; j < count; ++j) {
        const Film layer = layers(j);
        const Complex q = j + 1 < count ? wave.normal_index(layer) : wave.normal_index(layer.index);
        LayerBlock block{
            {layer.thickness, 0}, layer.index, along * reciprocal(layer.index), q * reciprocal(layer.index)};
        solve_face(before, block);

        const Complex turns = wave.turns(layer, q);
        const float damping = min(float(kTwoPi) * turns.im, damping_left);
        damping_left -= damping;
        const Vec2 phase = unit_circle(turns.re);
        const Complex forward = std::exp(-damping) * Complex{phase.x, phase.y};
        const Complex backward = std::exp(damping) * Complex{phase.x, -phase.y};
        const auto matrix = [&](Complex r, Complex t) {
            const Complex b = quotient(backward, t), f = quotient(forward, t);
            return LayerMatrix{{b, r * f, r * b, f}};
        };
        block.s = matrix(before.r_s, before.t_s);
        block.p = matrix(before.r_p, before.t_p);
        stack.s = stack.s * block.s;
        stack.p = stack.p * block.p;
        take(j - 1, before);
        before = block;
    }
    take(count - 1, before);
    stack.r_s = quotient(stack.s.m[2], stack.s.m[0]);
    stack.r_p = quotient(stack.p.m[2], stack.p.m[0]);
    stack.t_s = quotient({1, 0}, stack.s.m[0]);
    stack.t_p = quotient({1, 0}, stack.p.m[0]);
    return stack;
}

}  // namespace lucerna
