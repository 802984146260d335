#pragma once

#include "pmt/settings.hpp"
#include "setup/keys.hpp"

namespace lucerna {

/// The key `tube`, and those of a tube's own file. What equals the built-in tube that it starts from is not written.
void describe_tube(Keys& keys, PmtCategory& category);

}  // namespace lucerna
