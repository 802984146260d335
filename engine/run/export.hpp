// Writes one array of an event, or of every event of a run, as a flat table.
#pragma once

#include "lucerna/progress.hpp"
#include "run/stored_event.hpp"

namespace lucerna {

struct Exported {
    std::uint64_t rows = 0;
    std::vector<std::string> warnings;
    std::uint64_t events = 1;
};

/// The extension of `out` chooses CSV, HDF5 or eic-opticks' hit text. The file appears whole or not at all. Throws
/// InputError, Error or Interrupted.
Exported export_array(const StoredEvent& stored, Array array, const std::filesystem::path& out, Progress& progress);

}  // namespace lucerna
