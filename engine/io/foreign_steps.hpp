// The steps in other programs' HDF5 files: remage's LH5, and the segments that larnd-sim reads.
#pragma once

#include <filesystem>

#include "io/column_table.hpp"

namespace lucerna {

/// With the columns of a step file. Throws InputError.
ColumnTable read_foreign_steps(const std::filesystem::path& file);

}  // namespace lucerna
