// The table of a dichroic filter, in a setup.
#pragma once

#include "gdml/detector.hpp"
#include "setup/keys.hpp"

namespace lucerna {

/// { file = "a.csv" }, or { wavelength = [...], angle = [...], value = [...] } with a row of values for each angle.
FilterTable read_filter(Keys& keys, std::string_view name);

Value filter_value(const FilterTable& filter);

}  // namespace lucerna
