// The kinds of tube that are built in, from assets/pmt.
#pragma once

#include "pmt/settings.hpp"

namespace lucerna {

/// Each has its name and its `tube` set to its file's stem.
const std::vector<PmtCategory>& built_in_tubes();

/// What a photocathode is taken to be when a setup does not say.
const PmtCategory& default_tube();

}  // namespace lucerna
