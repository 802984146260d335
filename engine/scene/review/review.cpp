#include "scene/review/review.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "scene/review/survey.hpp"

namespace lucerna {
namespace {

using auditing::Kind;
using auditing::Severity;
using auditing::Survey;

/// From "file:line: what", or just "what".
Finding from_line(const std::string& line, Kind kind, std::uint32_t volume = kNone) {
    Finding finding{Severity::warning, kind, line};
    finding.volume = volume;
    for (std::size_t end = line.find(": "); end != std::string::npos; end = line.find(": ", end + 1)) {
        const std::size_t colon = line.find_last_not_of("0123456789", end - 1);
        if (end == 0 || colon == std::string::npos || colon + 1 == end || line[colon] != ':') continue;
        finding.origin = line.substr(0, end);
        finding.message = line.substr(end + 2);
        break;
    }
    return finding;
}

/// What the optics said as it compiled a material or surface. Notes with the same ending are grouped.
void add_notes(Survey& survey, const std::vector<std::string>& notes, std::uint32_t volume) {
    if (volume == kNone) return;
    for (const std::string& note : notes) {
        const auto says = [&](const char* words) { return note.find(words) != std::string::npos; };
        const bool range = std::ranges::any_of(std::array{" runs from ", " is negative ", " is out of range"}, says);
        survey.add(from_line(note, range ? Kind::out_of_range : Kind::physics, volume),
                   note.substr(note.rfind('\'') + 1));
    }
}

}  // namespace

void auditing::review_file(Survey& survey) {
    const Detector& detector = survey.detector;
    const Optics& optics = survey.scene.optics();
    for (const std::string& warning : detector.warnings) survey.add(from_line(warning, Kind::file));
    for (std::size_t i = 0; i < detector.materials.size(); ++i) {
        add_notes(survey, optics.material_notes(i), survey.volume_of_material(i));
    }
    for (std::size_t i = 0; i < detector.surfaces.size(); ++i) {
        add_notes(survey, optics.surface_notes(i), survey.volume_of_surface(i));
    }
    for (const std::string& note : survey.scene.cathodes().notes()) survey.add(from_line(note, Kind::physics));

    const Sensors& sensors = survey.scene.sensors();
    const bool none = sensors.list().empty();
    survey.add({.severity = none ? Severity::warning : Severity::note,
                .kind = Kind::sensors,
                .message = sensors.description(),
                .volume = none ? kNone : sensors.list().front().volume});
    review_properties(survey);
}

const char* name_of(Finding::Severity severity) {
    return std::array{"error", "warning", "note"}[std::size_t(severity)];
}

const char* name_of(Finding::Kind kind) {
    constexpr std::array kNames{"sensors",
                                "blind_sensor",
                                "overlap",
                                "gap",
                                "missing_index",
                                "clear_medium",
                                "misspelt_property",
                                "unused_property",
                                "out_of_range",
                                "implausible_units",
                                "unattached_surface",
                                "physics",
                                "file"};
    static_assert(kNames.size() == std::size_t(Kind::file) + 1);
    return kNames[std::size_t(kind)];
}

std::vector<std::string> run_warnings(const Scene& scene) {
    Survey survey(scene);
    review_file(survey);
    review_boundaries(survey, {});
    review_attachments(survey, {});
    std::vector<std::string> lines;
    for (const Finding& finding : survey.take_findings()) {
        if (finding.severity != Severity::note) lines.push_back(one_line(finding));
    }
    return lines;
}

std::string one_line(const Finding& finding) {
    return fmt::format("{}{}{}{}{}{}", finding.origin, finding.origin.empty() ? "" : ": ", finding.message,
                       finding.similar.empty() ? "" : fmt::format(" (and {} like it)", finding.similar.size()),
                       finding.remedy.empty() ? "" : "; ", finding.remedy);
}

}  // namespace lucerna
