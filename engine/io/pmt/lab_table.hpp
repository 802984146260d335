// Measured curves as labs save them: in nm or eV, degrees or radians, per cent or fractions, in any order.
#pragma once

#include <filesystem>
#include <string>

#include "pmt/settings.hpp"

namespace lucerna {

/// The abscissa that is wanted, whatever the file has.
enum class LabAxis { energy_ev, degrees, cosine };
enum class LabQuantity { qe, ce, n, k, share };

/// The rows in the file's order, with shares as fractions. `column` names the values' column, if it is not plain.
/// Throws InputError, naming the line, where a unit is in doubt or a value cannot be.
std::vector<DVec2> read_lab_points(const std::filesystem::path& file, LabAxis axis, LabQuantity quantity,
                                   const std::string& column = "");

/// The same as a curve, which may not have two values at one point.
PmtCurve read_lab_curve(const std::filesystem::path& file, LabAxis axis, LabQuantity quantity,
                        const std::string& column = "");

/// Rows of id, category and QE scale, by ascending id. A category is a name, or a place in `categories` from 0.
std::vector<PmtEntry> read_tube_table(const std::filesystem::path& file, const std::vector<PmtCategory>& categories);

struct ValueLimits {
    double least, most;
};

/// What a value of this kind can be.
ValueLimits limits_of(LabQuantity quantity);

}  // namespace lucerna
