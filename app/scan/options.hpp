// What the kinds of `lucerna scan` share.
#pragma once

#include <map>

#include "app/setup_options.hpp"
#include "core/error.hpp"
#include "io/opticks/scan_files.hpp"

namespace lucerna {

inline constexpr double kShortest = 10, kLongest = 1e5;  // nm

/// "a,b,c", or "FIRST:LAST:POINTS". Throws InputError, naming `option`, for a number outside the limits.
std::vector<double> parse_points(const std::string& option, const std::string& text, double least, double most);

/// The options whose meaning depends on the kind of scan. One that no part of the scan takes is an error.
class ScanOptions {
public:
    SetupOptions setup;
    std::string kind, out;
    bool overwrite = false;
    std::map<std::string, std::string> given;

    std::optional<std::string> take(const std::string& option) {
        auto found = given.extract(option);
        return found ? std::optional(found.mapped()) : std::nullopt;
    }

    /// Replaces `points` with the option's, if it was given, each through `convert`. Returns whether it was.
    template <class T>
    bool take(
        const std::string& option, double least, double most, std::vector<T>& points,
        double (*convert)(double) = [](double x) { return x; }) {
        const std::optional<std::string> text = take(option);
        if (!text) return false;
        points.clear();
        for (const double x : parse_points(option, *text, least, most)) points.push_back(T(convert(x)));
        return true;
    }

    void take_one(const std::string& option, double least, double most, float& value) {
        std::vector<float> values{value};
        take(option, least, most, values);
        if (values.size() != 1) throw InputError("{}: scan {} takes one value; run it once for each", option, kind);
        value = values[0];
    }

    void refuse_the_rest() const {
        if (!given.empty())
            throw InputError("{} has no effect on scan {} with these options; leave it out", given.begin()->first,
                             kind);
    }
};

/// Exactly 0 at a right angle.
inline double cos_degrees(double angle) { return std::sin((90 - angle) * kPi / 180); }

/// Of --out; nothing for a folder. Throws InputError.
std::optional<ScanFormat> format_of(const ScanOptions& options);

int scan_any_stack(ScanOptions& options);
int scan_on_test_stand(ScanOptions& options);

}  // namespace lucerna
