// A setup's sources, made ready for a scene.
#pragma once

#include "lucerna/progress.hpp"
#include "scene/scene.hpp"
#include "source/settings.hpp"
#include "source/survey.hpp"
#include "source/yields.hpp"

namespace lucerna {

/// The sources as they will shine: an automatic one has become a point, an aimed one has its position and direction
/// in place of the aim, and directions are of unit length. Empty if the light comes from a file. Throws InputError or
/// Interrupted.
std::vector<LightSource> place_sources(const SourceSettings& settings, const Scene& scene,
                                       const Progress& progress = {});

class SourcePlan {
public:
    /// The scene must outlive it. `tables` has the rows of each source's each_event.table. Throws InputError or
    /// Interrupted.
    SourcePlan(const SourceSettings& settings, const Scene& scene, const OpticsOptions& options,
               const Progress& progress = {}, std::vector<std::vector<EventRow>> tables = {});

    /// A genstep's track id is the index of its source.
    EventInput make(std::uint64_t seed, std::uint32_t event) const;
    /// Each source as placed, and the thresholds and yields in use.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    /// A source as it is placed, with its genstep, or else its steps.
    struct Part {
        LightSource source;
        std::string label;
        Genstep genstep{.code = Gencode::light_source};
        std::optional<std::vector<ChargedStep>> steps;
        std::optional<Fill> fill;  ///< of the volume that its position is drawn in
        std::vector<EventRow> rows;
    };

    void build(Part& part, const Survey& survey, SourceTables& tables);
    /// The source as it is in one event.
    LightSource vary(const Part& part, Random random, std::uint32_t event) const;
    void add_light(const Part& part, const LightSource& source, std::optional<CountRandom>& random, std::uint64_t seed,
                   EventInput& input) const;

    const Scene& scene_;
    Yields yields_;
    std::vector<Part> parts_;
    std::shared_ptr<const SourceTables> tables_;
    std::vector<std::string> notes_;
};

}  // namespace lucerna
