// The kinds of tube that are built in, from assets/pmt.
#pragma once

#include "pmt/settings.hpp"

namespace lucerna {

/// Each has its name and its `tube` set to its file's stem.
const std::vector<PmtCategory>& built_in_tubes();

/// What a photocathode is taken to be when a setup does not say.
const PmtCategory& default_tube();

/// A tube's own file, as `tube = "FILE.toml"` reads it. Reading throws InputError.
PmtCategory read_tube(const std::filesystem::path& file);
std::string to_toml(PmtCategory tube);

/// Where its values come from. One that was changed from a built-in tube does not have that one's sources.
std::string provenance_of(const PmtCategory& tube);

}  // namespace lucerna
