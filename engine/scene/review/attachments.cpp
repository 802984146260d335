// Surfaces that light never meets.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "scene/review/survey.hpp"

namespace lucerna::auditing {
namespace {

void report_unattached_surfaces(Survey& survey) {
    // The scene's own surfaces, for sensors, come after the file's.
    for (std::size_t i = 0; i < survey.scene.first_entry_surface(); ++i) {
        if (survey.volume_of_surface(i) != kNone) continue;
        const OpticalSurface& surface = survey.detector.surfaces[i];
        const bool efficient = has_efficiency(surface);
        survey.add({efficient && survey.scene.sensors().list().empty() ? Severity::warning : Severity::note,
                    Kind::unattached_surface,
                    fmt::format("surface '{}'{} is attached to nothing in the world", display_name(surface.name),
                                efficient ? ", which has an EFFICIENCY," : ""),
                    "attach it with a <skinsurface> or a <bordersurface>", surface.origin},
                   "surfaces");
    }
}

void report_idle_borders(Survey& survey, const Contacts& contacts) {
    const auto known = [&](std::uint32_t first) {
        return first == kNone || std::ranges::all_of(cells_of(survey.detector, first),
                                                     [&](std::uint32_t cell) { return contacts.searched(cell); });
    };
    std::set<std::pair<Side, Side>> touching;
    for (const auto& [pair, place] : contacts.pairs)
        touching.emplace(survey.as_in_border(pair.first), survey.as_in_border(pair.second));
    const auto seen = [&](const auto& pair) { return touching.contains(pair); };
    for (const BorderSurface& border : survey.detector.borders) {
        if (!known(border.from_placement) || !known(border.to_placement)) continue;
        const Side from = survey.side_of(border.from_placement), to = survey.side_of(border.to_placement);
        if (std::ranges::any_of(spellings(survey, border), seen)) continue;
        survey.add({Severity::warning, Kind::unattached_surface,
                    fmt::format("border '{}' leads from '{}' to '{}', which were not found to touch",
                                display_name(border.name), survey.name(from.volume), survey.name(to.volume)),
                    "name the two placements that meet at the boundary, the innermost on each side",
                    survey.detector.surfaces[border.surface].origin, to.volume},
                   "borders");
    }
}

}  // namespace

void review_attachments(Survey& survey, const Contacts& contacts) {
    report_unattached_surfaces(survey);
    report_idle_borders(survey, contacts);
}

}  // namespace lucerna::auditing
