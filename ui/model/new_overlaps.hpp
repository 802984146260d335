#pragma once

#include <mutex>

#include "lucerna/simulation.hpp"
#include "study/audit/audit.hpp"

namespace lucerna::ui {

/// Finds the overlaps that a setup's defines have brought to its detector. Any thread may use it.
class NewOverlaps {
public:
    /// Throws Interrupted or InputError.
    std::vector<Finding> find(const Simulation& simulation, Progress& progress);

private:
    std::mutex mutex_;
    /// How many each volume has in the file as it stands, by display name.
    std::optional<std::map<std::string, std::size_t>> in_file_;
};

}  // namespace lucerna::ui
