#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "core/error.hpp"

namespace lucerna {

/// A sensor's id or an ADC count, from an array that holds it as a float. Throws InputError.
inline std::int32_t stored_integer(double value, std::string_view array) {
    if (std::fabs(value) <= INT32_MAX) return std::int32_t(value);
    throw InputError("{} holds {} in place of a whole number, so it is damaged or is another array", array, value);
}

}  // namespace lucerna
