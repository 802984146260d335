#include "transport/arrays.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

constexpr std::array<std::string_view, kArrayCount> kNames{
    "genstep",       "seed",        "inphoton",      "photon",         "photonlite", "photonlocal", "hit",   "hitlite",
    "hitlocal",      "hitmerged",   "hitlitemerged", "record",         "rec",        "domain",      "seq",   "seqnib",
    "seqnib_table",  "prd",         "tag",           "flat",           "simtrace",   "pulse",       "digit", "waveform",
    "inphoton_time", "photon_time", "hit_time",      "hitmerged_time", "record_time"};

ArrayFormat make_format(std::string_view dtype, std::vector<std::size_t> shape) {
    std::size_t bytes = dtype.back() - '0';
    for (const std::size_t extent : shape) bytes *= extent;
    return {dtype, std::move(shape), bytes};
}

}  // namespace

std::string_view name_of(Array array) { return kNames[std::size_t(array)]; }

Array parse_array(std::string_view name) {
    const auto* const found = std::ranges::find(kNames, lower_case(trim(name)));
    if (found != kNames.end()) return Array(found - kNames.begin());
    if (const auto near = closest_match(name, {kNames.begin(), kNames.end()})) {
        throw InputError("'{}' is not an array; did you mean '{}'?", name, *near);
    }
    throw InputError("'{}' is not an array; choose from {}", name, fmt::join(kNames, ", "));
}

std::optional<Array> times_of(Array array) {
    using enum Array;
    if (array == inphoton) return inphoton_time;
    if (array == record) return record_time;
    if (array == photon || array == photonlite || array == photonlocal) return photon_time;
    if (array == hit || array == hitlite || array == hitlocal) return hit_time;
    return array == hitmerged || array == hitlitemerged ? std::optional(hitmerged_time) : std::nullopt;
}

ArraySet with_times(ArraySet arrays) {
    for (const Array array : arrays.list()) arrays.add(times_of(array).value_or(array));
    return arrays;
}

ArrayFormat format_of(Array array, std::size_t points) {
    switch (array) {
        case Array::genstep: return make_format("<f4", {6, 4});
        case Array::seed:
        case Array::seqnib: return make_format("<i4", {});
        case Array::seqnib_table: return make_format("<i4", {1});
        case Array::photonlite:
        case Array::hitlite:
        case Array::hitlitemerged: return make_format("<u4", {4});
        case Array::record: return make_format("<f4", {points, 4, 4});
        case Array::rec: return make_format("<i2", {points, 2, 4});
        case Array::prd: return make_format("<f4", {points, 2, 4});
        case Array::seq: return make_format("<u8", {2, 2});
        case Array::tag: return make_format("<u8", {4});
        case Array::inphoton_time:
        case Array::photon_time:
        case Array::hit_time:
        case Array::hitmerged_time: return make_format("<f8", {});
        case Array::record_time: return make_format("<f8", {points});
        case Array::pulse: return make_format("<f8", {4});
        case Array::digit: return make_format("<f8", {3});
        case Array::waveform: return make_format("<f4", {points});
        case Array::flat: return make_format("<f4", {64});
        default: return make_format("<f4", {4, 4});
    }
}

std::vector<Array> ArraySet::list() const {
    std::vector<Array> arrays;
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        if (bits_[i]) arrays.push_back(Array(i));
    }
    return arrays;
}

}  // namespace lucerna
