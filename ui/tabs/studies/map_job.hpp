// A light map for the window: one that fills on another thread, or one from a file.
#pragma once

#include <mutex>

#include "lucerna/simulation.hpp"
#include "setup/settings.hpp"
#include "study/map/map_file.hpp"

namespace lucerna::ui {

/// One channel of a map at one moment.
struct MapSnapshot {
    std::shared_ptr<const MapHeader> header;
    std::size_t channel = 0;
    std::vector<std::uint64_t> emitted;
    std::vector<Arrivals> sums;
};

class MapJob {
public:
    MapJob() = default;
    explicit MapJob(const std::filesystem::path& file);

    /// For the other thread. It goes on from `earlier`, if that is a stage of the same map.
    void fill(Simulation& simulation, const MapSettings& settings, std::shared_ptr<const LightMap> earlier,
              Progress& progress);

    /// The latest, which is of another channel until a map that is filling gets to this one. Null at first.
    std::shared_ptr<const MapSnapshot> look(std::size_t channel);
    /// Once it has finished or was stopped; null for a file.
    std::shared_ptr<const LightMap> whole() const;

private:
    mutable std::mutex mutex_;
    std::atomic<std::size_t> wanted_ = 0;
    std::shared_ptr<const MapSnapshot> latest_;
    std::shared_ptr<const LightMap> whole_;
    std::optional<MapFile> file_;
};

}  // namespace lucerna::ui
