#include "lucerna/studies.hpp"

#include "core/error.hpp"
#include "geometry/trace.hpp"
#include "run/detector_file.hpp"
#include "study/audit/report.hpp"

namespace lucerna {

std::vector<Column> trace(const Simulation& simulation, std::span<const std::array<double, 6>> rays,
                          std::uint32_t max_crossings, Progress& progress) {
    std::vector<Ray> checked;
    for (const auto& [x, y, z, dx, dy, dz] : rays) {
        checked.push_back({{x, y, z}, normalize(DVec3{dx, dy, dz})});
        if (!is_finite(checked.back().origin + checked.back().direction))
            throw InputError("rays: row {}: it has no direction, or holds NaN", checked.size() - 1);
    }
    const Detector& detector = simulation.scene()->detector();
    std::vector<std::uint64_t> numbers;
    std::vector<double> distances;
    std::vector<std::int32_t> copies;
    TextValues volumes{}, materials{};
    progress.start(rays.size());
    trace_rays(*simulation.backend(), simulation.scene()->geometry(), checked, max_crossings,
               [&](std::size_t ray, const Trace& found) {
                   for (const Crossing& crossing : found.crossings) {
                       const Volume* volume = crossing.volume != kNone ? &detector.volumes[crossing.volume] : nullptr;
                       numbers.push_back(ray);
                       distances.push_back(crossing.distance);
                       copies.push_back(crossing.placement != kNone ? detector.placements[crossing.placement].copy : 0);
                       volumes.texts.emplace_back(volume != nullptr ? display_name(volume->name) : "");
                       materials.texts.emplace_back(
                           volume != nullptr ? display_name(detector.materials[volume->material].name) : "");
                   }
                   progress.add(1);
                   progress.check();
               });
    return {{"ray", "", numbers},
            {"distance", "mm", distances},
            {"volume", "", volumes},
            {"copy", "", copies},
            {"material", "", materials}};
}

std::string check(const Simulation& simulation, double effort, Progress& progress) {
    return audit_json(*simulation.scene(), audit(*simulation.scene(), progress, effort));
}

std::vector<std::string> write_gdml(const Simulation& simulation, const std::filesystem::path& out, bool overwrite) {
    return write_detector(simulation.settings(), *simulation.scene(), out, overwrite);
}

}  // namespace lucerna
