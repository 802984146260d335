// Reads the measurements that surfaces refer to: Geant4's RealSurface data, and the tables of dichroic filters.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "gdml/detector.hpp"

namespace lucerna {

using TableWords = std::vector<std::uint32_t>;

/// The folder of the RealSurface data: `given`, else $G4REALSURFACEDATA, else that of the conda environment that is
/// active or that Lucerna runs from. Throws InputError, which says how to install them.
std::filesystem::path find_real_surface_data(const std::filesystem::path& given);

/// The stem of a finish's file, by its number in surface_finish_words(); empty for the three that have none.
std::string real_surface_stem(std::uint32_t finish);

/// A LutTable or a DavisTable. A file is read once, however often the scene is rebuilt. Throws InputError.
std::shared_ptr<const TableWords> load_real_surface(const std::filesystem::path& folder, std::uint32_t finish);

/// A file as Geant4's G4DICHROICDATA names. Throws InputError.
FilterTable read_geant4_filter(const std::filesystem::path& file);
/// What is wrong with it, or empty.
std::string fault_of(const FilterTable& filter);
/// A DichroicTable.
TableWords compile_filter(const FilterTable& filter);

}  // namespace lucerna
