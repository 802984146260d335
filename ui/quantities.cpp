#include "ui/quantities.hpp"

#include <fmt/format.h>

namespace lucerna::ui {
namespace {

std::string in_units(double value, std::initializer_list<std::pair<double, const char*>> units, int digits) {
    for (const auto& [size, name] : units) {
        if (std::fabs(value) >= 0.9995 * size || size == std::rbegin(units)->first) {
            return fmt::format("{:.{}g}{}", value / size, digits, name);
        }
    }
    return {};
}

}  // namespace

double decade_of(double value) { return std::pow(10.0, std::floor(std::log10(value))); }

double to_digits(double value, int digits) { return std::stod(fmt::format("{:.{}g}", value, digits)); }

std::string grouped(std::uint64_t count) {
    std::string digits = std::to_string(count);
    for (auto at = std::ptrdiff_t(digits.size()) - 3; at > 0 && count > 9999; at -= 3) digits.insert(at, " ");
    return digits;
}

std::string rounded(double count) { return in_units(count, {{1e9, " G"}, {1e6, " M"}, {1e3, " k"}, {1, ""}}, 3); }

std::string length_text(double mm) {
    if (mm == 0) return "0 mm";
    return in_units(mm, {{1e6, " km"}, {1e3, " m"}, {1, " mm"}, {1e-3, " µm"}, {1e-6, " nm"}}, 4);
}

std::string time_text(double ns) { return in_units(ns, {{1e6, " ms"}, {1e3, " µs"}, {1, " ns"}}, 4); }

std::string duration_text(double seconds) {
    if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
    return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string point_text(DVec3 mm) {
    const auto tidy = [](double x) { return std::round(x * 1e4) / 1e4 + 0.0; };
    return fmt::format("{:.6g}, {:.6g}, {:.6g} mm", tidy(mm.x), tidy(mm.y), tidy(mm.z));
}

}  // namespace lucerna::ui
