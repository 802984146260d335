#pragma once

#include "core/lanes.hpp"
#include "core/random.hpp"

namespace lucerna {

/// Puts philox() of each block in its place.
void philox_lanes(Lanes<RandomBlock>& blocks, std::uint64_t key);

}  // namespace lucerna
