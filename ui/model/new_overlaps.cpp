#include "ui/model/new_overlaps.hpp"

#include "setup/settings.hpp"

namespace lucerna::ui {
namespace {

/// Of the full audit's, so that the answer comes while a value is being tried.
constexpr double kOverlapEffort = 0.25;

std::vector<std::pair<std::string, Finding>> overlaps_in(const Scene& scene, Progress& progress) {
    std::vector<std::pair<std::string, Finding>> found;
    for (const Finding& finding : audit(scene, progress, kOverlapEffort).findings) {
        if (finding.kind != Finding::Kind::overlap) continue;
        found.emplace_back(finding.volume != kNone ? display_name(scene.detector().volumes[finding.volume].name) : "",
                           finding);
    }
    return found;
}

}  // namespace

std::vector<Finding> NewOverlaps::find(const Simulation& simulation, Progress& progress) {
    const auto now = overlaps_in(*simulation.scene(), progress);
    if (now.empty()) return {};
    const std::scoped_lock lock(mutex_);
    if (!in_file_) {
        Settings plain = simulation.settings();
        plain.defines.clear();
        Simulation unchanged = simulation.fork();
        unchanged.update(plain);
        std::map<std::string, std::size_t> counts;
        for (const auto& [name, finding] : overlaps_in(*unchanged.scene(), progress))
            counts[name] += 1 + finding.similar.size();
        in_file_ = std::move(counts);
    }
    std::vector<Finding> fresh;
    std::map<std::string, std::size_t> counts;
    for (const auto& [name, finding] : now) {
        counts[name] += 1 + finding.similar.size();
        if (counts[name] > (*in_file_)[name]) fresh.push_back(finding);
    }
    return fresh;
}

}  // namespace lucerna::ui
