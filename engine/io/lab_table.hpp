// Measured curves as labs save them: in nm or eV, degrees or radians, per cent or fractions, in any order.
#pragma once

#include <filesystem>
#include <string>

#include "pmt/settings.hpp"

namespace lucerna {

/// The abscissa that is wanted, whatever the file has.
enum class LabAxis { energy_ev, degrees, cosine, mm };
enum class LabQuantity { qe, ce, n, k, fraction };

struct LabColumn {
    std::string name;
    std::vector<DVec2> points;  ///< in the file's order, with fractions as fractions
};

/// Every column of values, but those of errors. Throws InputError, naming the line, where a unit is in doubt or a value
/// cannot be.
std::vector<LabColumn> read_lab_columns(const std::filesystem::path& file, LabAxis axis, LabQuantity quantity);

/// One column as a curve, which may not have two values at one point. `column` names it, if it is not plain.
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
