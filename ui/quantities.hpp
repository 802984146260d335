// Numbers as people read them.
#pragma once

#include <string>

#include "core/math.hpp"

namespace lucerna::ui {

/// The greatest power of ten that is not above a positive value.
double decade_of(double value);
/// The nearest number with so many significant digits.
double to_digits(double value, int digits);

/// Such as "1 234 567", "1.23 M", "12.5 cm" and "37.2 ns".
std::string grouped(std::uint64_t count);
std::string rounded(double count);
std::string length_text(double mm);
std::string time_text(double ns);
/// Roughly, such as "40 s" or "3 min".
std::string duration_text(double seconds);
std::string point_text(DVec3 mm);

}  // namespace lucerna::ui
