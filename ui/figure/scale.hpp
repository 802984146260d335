// What all figures share: their scales, colours and labels.
#pragma once

#include <array>

#include "ui/figure/drawing.hpp"

namespace lucerna::ui {

/// Okabe and Ito's colours, which the colour-blind can tell apart; for more curves, a ramp from blue to orange.
inline std::uint32_t curve_colour(std::size_t curve, std::size_t curves) {
    constexpr std::array<std::uint32_t, 6> kColours{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9};
    if (curves <= kColours.size()) return kColours[curve];
    const auto mix = [&](double from, double to) {
        return std::uint32_t(std::lerp(from, to, double(curve) / double(curves - 1)));
    };
    return mix(16, 240) << 16 | mix(60, 150) << 8 | mix(170, 10);
}

/// From values to pixels, with a margin at each end as a share of the span.
class Scale {
public:
    Scale(double least, double most, bool logarithmic, double from, double to, double share = 0.06)
        : logarithmic_(logarithmic), from_(from), to_(to) {
        if (least > most) least = most = 0;
        const double low = warp(least), high = warp(most);
        const double margin =
            high - low > 1e-9 * std::fabs(high) ? share * (high - low) : 0.06 * max(std::fabs(high), 1.0);
        low_ = low - margin;
        high_ = high + margin;
    }

    double operator()(double value) const { return std::lerp(from_, to_, (warp(value) - low_) / (high_ - low_)); }

    /// Round values.
    std::vector<double> ticks() const {
        std::vector<double> found;
        if (logarithmic_ && high_ - low_ > 1) {
            for (int power = int(std::floor(low_)); power <= high_; power += 1 + int((high_ - low_) / 8)) {
                for (const double digit : {1, 2, 5}) {
                    const double place = power + std::log10(digit);
                    if (place >= low_ && place <= high_ && (digit == 1 || high_ - low_ < 2.7))
                        found.push_back(digit * std::pow(10, power));
                }
            }
            return found;
        }
        const double low = logarithmic_ ? std::pow(10, low_) : low_, high = logarithmic_ ? std::pow(10, high_) : high_;
        const double rough = (high - low) / 7, decade = std::pow(10, std::floor(std::log10(rough)));
        const double step = decade * (rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
        for (auto i = std::int64_t(std::ceil(low / step)); double(i) * step <= high; ++i)
            found.push_back(double(i) * step);
        return found;
    }

private:
    double warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

    bool logarithmic_;
    double from_, to_, low_ = 0, high_ = 1;
};

/// Shrinks the words until they fit.
inline void add_label(Drawing& drawing, Drawing::Label label, double room) {
    label.size *= min(1.0, room / Drawing::width_of(label.text, label.size));
    drawing.labels.push_back(std::move(label));
}

}  // namespace lucerna::ui
