#pragma once

#include "setup/keys.hpp"

namespace lucerna {

/// A curve in the order and on the axis that the user gave.
struct GivenCurve {
    bool by_energy = false;  ///< `axis` is in eV, not nm
    std::vector<double> axis, values;
};

/// Reads the table that was given for a key, or the CSV file that it names.
GivenCurve read_curve(const Keys& keys, std::string_view name, const Value& table, KeyRange range, CurveKind kind);

/// Of an optical property, by its name in GDML.
CurveKind kind_of_property(std::string_view name);

Value curve_value(const GivenCurve& curve);

}  // namespace lucerna
