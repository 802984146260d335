// A setup's sources, made ready for a scene.
#pragma once

#include "lucerna/progress.hpp"
#include "scene/scene.hpp"
#include "source/settings.hpp"
#include "source/yields.hpp"

namespace lucerna {

/// The sources as they will shine: an automatic one has become a point, an aimed one has its position and direction
/// in place of the aim, and directions are of unit length. Empty if the light comes from a file. Throws InputError or
/// Interrupted.
std::vector<LightSource> place_sources(const SourceSettings& settings, const Scene& scene,
                                       const Progress& progress = {});

class SourcePlan {
public:
    /// The scene must outlive it. Throws InputError or Interrupted.
    SourcePlan(const SourceSettings& settings, const Scene& scene, const OpticsOptions& options,
               const Progress& progress = {});

    /// A genstep's track id is the index of its source.
    EventInput make(std::uint64_t seed, std::uint32_t event) const;
    /// Each source as placed, and the thresholds and yields in use.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    /// A genstep with its count, or else steps.
    struct Part {
        Genstep genstep{.code = Gencode::light_source};  ///< unused if there are steps
        std::uint64_t count;
        std::optional<std::vector<ChargedStep>> steps;
    };

    Yields yields_;
    std::vector<Part> parts_;
    std::shared_ptr<const SourceTables> tables_;
    std::vector<std::string> notes_;
};

}  // namespace lucerna
