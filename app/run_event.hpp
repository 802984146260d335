// Runs a setup into an event folder, for `run` and for a start with no display.
#pragma once

#include <filesystem>

#include "event/engine.hpp"
#include "io/setup.hpp"

namespace lucerna {

struct RunRequest {
    std::filesystem::path out;
    bool overwrite = false;
    bool show_memory = false;
};

/// Loads, runs, writes and reports on the terminal. Returns the scene.
std::shared_ptr<const Scene> run_to_folder(const Setup& setup, Backend& backend, const RunRequest& request);

}  // namespace lucerna
