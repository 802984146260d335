#include "scene/review/survey.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/text.hpp"
#include "scene/sensor_rules.hpp"

namespace lucerna::auditing {

Survey::Survey(const Scene& audited)
    : scene(audited),
      detector(scene.detector()),
      geometry(scene.geometry()),
      in_world_(placements_in_world(detector, geometry)),
      parents_(detector.volumes.size()),
      of_material_(detector.materials.size(), kNone),
      of_surface_(detector.surfaces.size(), kNone) {
    indexed_.reserve(detector.materials.size());
    for (const Material& material : detector.materials) {
        indexed_.push_back(find_property(material.properties, "RINDEX") != nullptr);
    }
    find_users();
}

void Survey::find_users() {
    for (std::uint32_t index = 0; index < detector.volumes.size(); ++index) {
        if (geometry.copies(index) == 0) continue;
        const Volume& volume = detector.volumes[index];
        std::uint32_t& thickest = of_material_[volume.material];
        if (thickest == kNone || thickness(index) > thickness(thickest)) thickest = index;
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            Parent& parent = parents_[detector.placements[i].volume];
            if (parent.volume == kNone) parent = {index, i};
        }
    }
    for (const SkinSurface& skin : detector.skins) {
        if (geometry.copies(skin.volume) > 0) of_surface_[skin.surface] = skin.volume;
    }
    for (const BorderSurface& border : detector.borders) {
        if (in_world(border.from_placement) && in_world(border.to_placement)) {
            of_surface_[border.surface] = volume_of(border.to_placement);
        }
    }
}

void Survey::add(Finding finding, const std::string& group) {
    if (!group.empty()) {
        const auto [known, fresh] = groups_.try_emplace({finding.kind, finding.severity, group}, findings_.size());
        if (!fresh) return findings_[known->second].similar.push_back(std::move(finding.message));
    }
    if (!finding.place && finding.volume != kNone) finding.place = place(finding.volume);
    findings_.push_back(std::move(finding));
}

std::vector<Finding> Survey::take_findings() {
    std::ranges::stable_sort(findings_, {}, [](const Finding& f) { return std::pair(f.severity, f.kind); });
    groups_.clear();
    return std::move(findings_);
}

const Material& Survey::material(std::uint32_t volume) const {
    return detector.materials[detector.volumes[volume].material];
}

bool Survey::any_light() const {
    for (std::size_t i = 0; i < indexed_.size(); ++i) {
        if (indexed_[i] && of_material_[i] != kNone) return true;
    }
    return false;
}

double Survey::thickness(std::uint32_t volume) const {
    const DVec3 size = geometry.bounds(volume).size();
    return max(0.0, min(size.x, min(size.y, size.z)));
}

std::uint32_t Survey::volume_of(std::uint32_t placement) const {
    return placement == kNone ? detector.world : detector.placements[placement].volume;
}

Affine Survey::pose(std::uint32_t volume) const {
    Affine pose;
    for (Parent up = parents_[volume]; up.volume != kNone; up = parents_[up.volume]) {
        pose = detector.placements[up.placement].pose * pose;
    }
    return pose;
}

Finding::Place Survey::place(std::uint32_t volume) const {
    const Bounds& box = geometry.bounds(volume);
    if (box.empty()) return {pose(volume).shift, 1};
    return {pose(volume).point(box.centre()), length(box.size())};
}

std::vector<std::pair<Side, Side>> spellings(const Survey& survey, const BorderSurface& border) {
    const Side from = survey.side_of(border.from_placement), to = survey.side_of(border.to_placement);
    std::vector<std::pair<Side, Side>> pairs{{from, to}};
    for (const std::uint32_t cell : cells_of(survey.detector, from.placement))
        pairs.emplace_back(Side{survey.volume_of(cell), kNone}, to);
    for (const std::uint32_t cell : cells_of(survey.detector, to.placement))
        pairs.emplace_back(from, Side{survey.volume_of(cell), kNone});
    return pairs;
}

bool sounds_transparent(const Material& material) {
    constexpr double kDensestGas = 0.02;  // g/cm3
    const std::string name = lower_case(display_name(material.name));
    const auto says = [&](const char* word) { return name.find(word) != std::string::npos; };
    // Composites that are named after a clear part.
    if (std::ranges::any_of(std::array{"fiberglass", "fibreglass", "fibrous", "foam", "steel", "mix"}, says)) {
        return false;
    }
    return (material.density_g_cm3 > 0 && material.density_g_cm3 < kDensestGas) || name == "lar" || name == "lxe" ||
           std::ranges::any_of(std::array{"glass", "pyrex", "quartz", "silica", "acryl", "pmma", "lucite", "water",
                                          "aerogel", "scint", "argon", "xenon", "g4_lar", "g4_lxe", "grease"},
                               says);
}

std::string length_text(double mm) {
    if (mm >= 999.5e3) return fmt::format("{:.3g} km", mm * 1e-6);
    if (mm >= 999.5) return fmt::format("{:.3g} m", mm * 1e-3);
    if (mm >= 0.9995 || mm <= 0) return fmt::format("{:.3g} mm", mm);
    return mm >= 0.9995e-3 ? fmt::format("{:.3g} um", mm * 1e3) : fmt::format("{:.3g} nm", mm * 1e6);
}

}  // namespace lucerna::auditing
