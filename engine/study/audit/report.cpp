#include "study/audit/report.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

namespace lucerna {
namespace {

using Severity = Finding::Severity;

constexpr std::size_t kMaxOfAKind = 6, kMaxSimilar = 3;

std::size_t count(const Audit& audit, Severity severity) {
    return std::ranges::count(audit.findings, severity, &Finding::severity);
}

std::string counted(std::size_t number, std::string_view noun) {
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

double volume_count(const Scene& scene) {
    double sum = 0;
    for (std::uint32_t i = 0; i < scene.detector().volumes.size(); ++i) sum += scene.geometry().copies(i);
    return sum;
}

std::string paragraph(const Finding& finding, const std::string& file, std::size_t max_similar) {
    std::string where = finding.origin == file ? "" : finding.origin;
    if (where.starts_with(file + ':')) where = "line " + where.substr(file.size() + 1);
    std::string text = fmt::format("{} [{}]{}{}\n  {}\n", name_of(finding.severity), name_of(finding.kind),
                                   where.empty() ? "" : " ", where, finding.message);
    // Naming one more takes no more room than counting it.
    const std::size_t shown = finding.similar.size() - 1 > max_similar ? max_similar : finding.similar.size();
    for (std::size_t i = 0; i < min(shown, finding.similar.size()); ++i) {
        text += fmt::format("  also: {}\n", finding.similar[i]);
    }
    if (shown < finding.similar.size()) text += fmt::format("  and {} more like it\n", finding.similar.size() - shown);
    if (!finding.remedy.empty()) text += fmt::format("  remedy: {}\n", finding.remedy);
    return text + '\n';
}

}  // namespace

std::string audit_text(const Scene& scene, const Audit& audit, bool everything) {
    const std::string& file = scene.detector().file;
    std::string text = fmt::format("{}: {:.0f} volumes\n\n", file, volume_count(scene));
    for (auto first = audit.findings.begin(); first != audit.findings.end();) {
        const auto end = std::find_if(first, audit.findings.end(), [&](const Finding& finding) {
            return finding.severity != first->severity || finding.kind != first->kind;
        });
        const auto cut = everything ? end : first + min<std::ptrdiff_t>(end - first, kMaxOfAKind);
        for (auto at = first; at != cut; ++at) text += paragraph(*at, file, everything ? SIZE_MAX : kMaxSimilar);
        if (cut != end) {
            text += fmt::format("{} [{}]\n  {} more; --all lists them\n\n", name_of(first->severity),
                                name_of(first->kind), end - cut);
        }
        first = end;
    }
    return text + fmt::format("{}\n{}, {}, {}", audit.coverage, counted(count(audit, Severity::error), "error"),
                              counted(count(audit, Severity::warning), "warning"),
                              counted(count(audit, Severity::note), "note"));
}

std::string audit_json(const Scene& scene, const Audit& audit) {
    using Json = nlohmann::ordered_json;
    const Detector& detector = scene.detector();
    Json findings = Json::array();
    for (const Finding& finding : audit.findings) {
        const auto& place = finding.place;
        findings.push_back(
            {{"severity", name_of(finding.severity)},
             {"kind", name_of(finding.kind)},
             {"message", finding.message},
             {"remedy", finding.remedy},
             {"origin", finding.origin},
             {"volume", finding.volume == kNone ? Json() : Json(display_name(detector.volumes[finding.volume].name))},
             {"position", place ? Json{place->position.x, place->position.y, place->position.z} : Json()},
             {"size", place ? Json(place->size) : Json()},
             {"similar", finding.similar}});
    }
    const char* rule = std::array{"efficiency", "tagged", "named"}[std::size_t(scene.sensors().rule())];
    const Json report{{"file", detector.file},
                      {"volumes", std::uint64_t(min(volume_count(scene), 1e19))},
                      {"sensors", {{"count", scene.sensors().list().size()}, {"rule", rule}}},
                      {"errors", count(audit, Severity::error)},
                      {"warnings", count(audit, Severity::warning)},
                      {"notes", count(audit, Severity::note)},
                      {"coverage", audit.coverage},
                      {"findings", findings}};
    return report.dump(2, ' ', true, Json::error_handler_t::replace);
}

}  // namespace lucerna
