// The PMT properties of Opticks, in both of its layouts: the source folder jpmt/, and the arrays derived from it.
#pragma once

#include <filesystem>

#include "pmt/settings.hpp"

namespace lucerna {

/// Whether `folder` is of either layout, or holds one where Opticks puts it.
bool holds_opticks_pmts(const std::filesystem::path& folder);

/// Its categories and its table of tubes. Tubes that have no stack are left out. Throws InputError.
PmtSettings read_opticks_pmts(const std::filesystem::path& folder);

}  // namespace lucerna
