// Files that hold light. Each reader throws InputError, naming the row at fault.
#pragma once

#include <filesystem>

#include "source/step_events.hpp"

namespace lucerna {

/// An .npy of float32 or float64, eic-opticks' text, or a CSV table.
std::shared_ptr<const PhotonReader> open_photons(const std::filesystem::path& file,
                                                 std::vector<std::string>& unused_columns);

/// Opticks' gensteps, each with the material at its position.
EventInput read_gensteps(const std::filesystem::path& file, const Scene& scene, const Progress& progress);

/// A table of steps, as a Geant4 stepping action writes it.
std::unique_ptr<StepReader> open_steps(const std::filesystem::path& file);

/// What is wrong with a photon's first twelve values, or null.
const char* fault_of(const Photon& photon);

}  // namespace lucerna
