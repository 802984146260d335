// Files that hold light. Each reader throws InputError, naming the row at fault.
#pragma once

#include <filesystem>

#include "source/event_variation.hpp"
#include "source/step_events.hpp"

namespace lucerna {

/// An .npy of float32 or float64, eic-opticks' text, or a CSV table.
std::shared_ptr<const PhotonReader> open_photons(const std::filesystem::path& file,
                                                 std::vector<std::string>& unused_columns);

/// Opticks' gensteps, each with the material at its position.
EventInput read_gensteps(const std::filesystem::path& file, const Scene& scene, const Progress& progress);

/// The same for those in memory. `name` is for messages.
EventInput check_gensteps(std::vector<Genstep> gensteps, const std::string& name, const Scene& scene,
                          const Progress& progress);

/// A table of steps, as a Geant4 stepping action writes it; or an HDF5 file of remage's or larnd-sim's.
std::unique_ptr<StepReader> open_steps(const std::filesystem::path& file);
class ColumnTable;
std::unique_ptr<StepReader> open_steps(const ColumnTable& table);

/// For a source's `each_event`.
std::vector<EventRow> read_event_table(const std::filesystem::path& file, std::vector<std::string>& unused_columns);

/// The files that a name with * or ? in its last part matches, in order; otherwise just that file. Throws InputError.
std::vector<std::filesystem::path> files_matching(const std::filesystem::path& pattern);

/// From the first twelve numbers of a row of photons.
InputPhoton photon_from(const double* numbers);
/// What is wrong with a photon, or null.
const char* fault_of(const InputPhoton& photon);

}  // namespace lucerna
