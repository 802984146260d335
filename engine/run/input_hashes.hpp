// Tells whether the files of a setup still hold what they held when a result was made.
#pragma once

#include "run/summary_json.hpp"

namespace lucerna {

InputHashes hash_inputs(const Settings& setup, const Scene& scene);

/// For a run of `setup`, which was opened from `file`. If that is a result, it throws InputError for a file that has
/// changed since. If it is the setup.toml in one, it returns that as a warning. Files that the run no longer uses, or
/// has in another place, do not count.
std::vector<std::string> check_repetition(const std::filesystem::path& file, const Settings& setup, const Scene& scene);

}  // namespace lucerna
