// Light maps as HDF5 files. docs/studies.md lists the datasets.
#pragma once

#include <filesystem>

#include "io/hdf5.hpp"
#include "lucerna/progress.hpp"
#include "study/map/light_map.hpp"

namespace lucerna {

struct Settings;

/// The one written, and the newest that is read.
inline constexpr std::uint64_t kMapFormat = 1;

/// Equal maps give equal bytes. An unfinished map gets no datasets by sensor beyond its sums. Throws Interrupted.
void write_map(const std::filesystem::path& file, const LightMap& map, const Progress& progress);

/// Every failure is an InputError that names the file.
class MapFile {
public:
    explicit MapFile(const std::filesystem::path& file);

    /// The map without its arrivals.
    const LightMap& outline() const { return outline_; }
    std::vector<Arrivals> read_channel(std::size_t index) const;
    LightMap read_whole() const;

private:
    Hdf5Reader reader_;
    LightMap outline_;
};

/// The limit on steps that a map was made with, which is known even if the files of its setup have gone.
std::optional<std::uint32_t> max_bounce_of(const MapHeader& map);

/// By its name: a map, or a checkpoint of one.
bool is_map_file(const std::filesystem::path& file);

/// The setup that a map was made with. If its geometry has gone, a file of that name beside the map stands in.
Settings setup_of_map(const std::filesystem::path& file);

}  // namespace lucerna
