#include "study/statistics.hpp"

#include <algorithm>
#include <numeric>

#include <boost/math/special_functions/gamma.hpp>

namespace lucerna {
namespace {

constexpr double kExactTimes = 1 << 16;

/// A cell's part of the deviance, over 2.
double surprise(double seen, double expected) {
    return (seen > 0 ? seen * std::log(seen / expected) : 0) - (seen - expected);
}

}  // namespace

Estimate probability_of(std::uint64_t detected, std::uint64_t emitted, bool multiplies) {
    if (emitted == 0) return {};
    const auto trials = double(emitted);
    const double probability = double(detected) / trials;
    return {probability,
            max(std::sqrt(probability * (multiplies || probability > 1 ? 1 : 1 - probability) / trials), 1 / trials)};
}

double chi_square_tail(double chi_square, std::size_t degrees) {
    if (degrees == 0 || chi_square <= 0) return 1;
    return boost::math::gamma_q(double(degrees) / 2, chi_square / 2);
}

double pull_of(std::uint64_t a, std::uint64_t total_a, std::uint64_t b, std::uint64_t total_b) {
    const double fraction = double(a + b) / double(total_a + total_b);
    const auto both_cells = [fraction](double count, double total) {
        return surprise(count, fraction * total) + surprise(total - count, (1 - fraction) * total);
    };
    const double deviance = 2 * (both_cells(double(a), double(total_a)) + both_cells(double(b), double(total_b)));
    return std::copysign(std::sqrt(max(deviance, 0.0)), double(b) / double(total_b) - double(a) / double(total_a));
}

void FineTimes::add(float time) {
    const std::uint32_t coarse = time_bin(time);
    const double low = time_bin_start(coarse), within = (time - low) / (time_bin_start(coarse + 1) - low);
    ++counts[coarse * kParts + std::uint32_t(clamp(within * kParts, 0.0, kParts - 1.0))];
}

double FineTimes::start_of(std::size_t bin) {
    const auto coarse = std::uint32_t(bin / kParts);
    return std::lerp(double(time_bin_start(coarse)), double(time_bin_start(coarse + 1)), double(bin % kParts) / kParts);
}

double FineTimes::quantile(double fraction) const {
    double left = clamp(fraction, 0.0, 1.0) * double(std::reduce(counts.begin(), counts.end()));
    std::size_t bin = 0;
    for (; counts[bin] == 0 || left > double(counts[bin]); ++bin) left -= double(counts[bin]);
    return std::lerp(start_of(bin), start_of(bin + 1), left / double(counts[bin]));
}

void Timing::bin(double time) { (time < centre_ ? before_ : after_).add(float(std::fabs(time - centre_))); }

double Timing::quantile(double fraction) const {
    fraction = clamp(fraction, 0.0, 1.0);
    if (sums_[0] <= kExactTimes) {
        std::vector<double> sorted = first_;
        std::ranges::sort(sorted);
        const double place = fraction * double(sorted.size() - 1);
        return std::lerp(sorted[std::size_t(place)], sorted[std::size_t(std::ceil(place))], place - std::floor(place));
    }
    const double early = double(std::reduce(before_.counts.begin(), before_.counts.end())) / sums_[0];
    return fraction < early ? centre_ - before_.quantile(1 - fraction / early)
                            : centre_ + after_.quantile((fraction - early) / (1 - early));
}

void Timing::add(double time) {
    if (sums_[0] == 0) origin_ = time;
    for (double power = 1; double& sum : sums_) {
        sum += power;
        power *= time - origin_;
    }
    least_ = min(least_, time);
    most_ = max(most_, time);
    if (sums_[0] > kExactTimes) return bin(time);
    first_.push_back(time);
    if (sums_[0] < kExactTimes) return;
    centre_ = quantile(0.5);
    for (const double early : first_) bin(early);
}

double Timing::moment(int power) const {
    const double m1 = sums_[1] / sums_[0], m2 = sums_[2] / sums_[0], m3 = sums_[3] / sums_[0], m4 = sums_[4] / sums_[0];
    return max(0.0, power == 2 ? m2 - m1 * m1 : m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * square(m1 * m1));
}

Estimate Timing::mean() const {
    if (sums_[0] == 0) return {};
    return {origin_ + sums_[1] / sums_[0], sums_[0] > 1 ? std::sqrt(moment(2) / (sums_[0] - 1)) : NAN};
}

Estimate Timing::spread() const {
    if (sums_[0] < 2) return {};
    const double variance = moment(2);
    if (variance == 0) return {0, 0};
    return {std::sqrt(variance * sums_[0] / (sums_[0] - 1)),
            std::sqrt(max(0.0, moment(4) - square(variance)) / (4 * variance * sums_[0]))};
}

Estimate Timing::median() const {
    if (sums_[0] == 0) return {};
    const auto at = [this](double fraction) { return clamp(quantile(fraction), least_, most_); };
    // The fraction below the true median is binomial.
    const double deviation = 0.5 / std::sqrt(sums_[0]);
    return {at(0.5), sums_[0] > 1 ? (at(0.5 + deviation) - at(0.5 - deviation)) / 2 : NAN};
}

}  // namespace lucerna
