// What `map` and `merge` share.
#pragma once

#include <filesystem>

#include "study/map/light_map.hpp"
#include "transport/step_limit.hpp"

namespace lucerna {

/// Throws InputError unless `out` can be written, and is absent or (with `overwrite`) an earlier map.
void check_map_target(const std::filesystem::path& out, bool overwrite);

/// Prints the range of a finished map's values, and warns of what they leave out.
void report_map(const LightMap& map, std::optional<std::uint32_t> max_bounce, StepLimit chosen = {});

}  // namespace lucerna
