#include <nlohmann/json.hpp>

#include "app/window/gl_frontend.hpp"

namespace lucerna {
namespace {

using Json = nlohmann::json;

Json triple(DVec3 v) { return {v.x, v.y, v.z}; }

Json describe_event(const ui::Workbench& workbench) {
    const ui::Shown& shown = workbench.shown();
    if (!shown.sample()) return nullptr;
    const ui::StoredChoice& stored = workbench.stored();
    const auto change =
        workbench.reference() != nullptr ? ui::change_in_hits(shown, *workbench.reference()) : std::nullopt;
    return {{"photons", shown.tallies().photons},
            {"hits", shown.tallies().hits},
            {"fates", shown.tallies().fates},
            {"whole", shown.sample()->parts_done.empty()},
            {"events", shown.sample()->events},
            {"times", {shown.filter().time.low, shown.filter().time.high}},
            {"chosen_photons", shown.chosen().tallies.photons},
            {"chosen_hits", shown.chosen().tallies.hits},
            {"folder", workbench.event_folder().native()},
            {"stale", workbench.is_stale()},
            {"tracks", shown.tracks()->outcomes.size()},
            {"number", stored.run && stored.index ? Json(stored.run->entries()[*stored.index].number) : Json()},
            {"change", change ? Json{change->value, change->error} : Json()}};
}

Json describe_picks(const ui::Workbench& workbench) {
    const Detector& detector = workbench.scene()->detector();
    const auto name = [&](std::uint32_t volume) { return display_name(detector.volumes[volume].name); };
    Json picks = Json::object();
    if (workbench.picked_sensor() != kNoSensor)
        picks["sensor"] = workbench.scene()->sensors()[workbench.picked_sensor()].id;
    if (const auto* const volume = std::get_if<ui::PickedVolume>(&workbench.selection.picked))
        picks["volume"] = name(volume->volume);
    if (const auto* const face = std::get_if<ui::PickedFace>(&workbench.selection.picked)) {
        const view::Crossing& crossing = face->along[face->index].forward;
        picks["face"] = Json::array({name(crossing.from), name(crossing.to)});
    }
    if (const auto* const photon = std::get_if<ui::PickedPhoton>(&workbench.selection.picked)) {
        picks["photon"] = photon->number;
        for (const Photon& point : photon->points) picks["flags"].push_back(flag_names(bit(point.flag())));
    }
    return picks;
}

}  // namespace

std::string describe_state(GlFrontend& frontend, const ui::Landmarks& landmarks, const Pulse& pulse) {
    const ui::Workbench& workbench = frontend.workbench();
    const Camera& camera = workbench.view.camera;
    const ImVec2 mouse = ImGui::GetMousePos();
    Json state{
        {"frames", pulse.frames},
        {"inputs", pulse.inputs},
        {"answered", pulse.answered},
        {"idle", pulse.idle},
        {"mouse", {mouse.x, mouse.y}},
        {"size", {ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y}},
        {"typing", ImGui::GetIO().WantTextInput},
        {"file", workbench.document.file().native()},
        {"modified", workbench.document.is_modified()},
        {"tab", ui::kTabs[std::size_t(frontend.layout().tab())].name},
        {"route", frontend.route()},
        {"runs", workbench.results},
        {"work", Json::array()},
        {"event", describe_event(workbench)},
        {"picked", describe_picks(workbench)},
        {"time", workbench.clock.time},
        {"playing", workbench.clock.playing},
        {"camera",
         {{"azimuth_deg", camera.azimuth_deg}, {"elevation_deg", camera.elevation_deg}, {"distance", camera.distance}}},
        {"section",
         {{"centre", triple(workbench.view.section.centre)}, {"normal", triple(workbench.view.section.normal)}}},
        {"target", triple(camera.target)},
        {"message", workbench.message ? workbench.message->text : ""},
        {"sources", Json::array()},
        {"rulers", Json::array()},
        {"hidden", workbench.view.hidden},
        {"isolated", workbench.view.isolated},
        {"sensor_scale", frontend.layout().viewport().painter.sensor_scale().title},
        {"warnings", workbench.warnings()},
        {"controls", Json::object()}};
    for (const ui::Jobs::Status& job : workbench.work()) state["work"].push_back(job.name);
    for (const ui::SourceSpot& spot : workbench.spots()) state["sources"].push_back(triple(spot.position));
    for (const Ruler& ruler : workbench.view.rulers) state["rulers"].push_back(length(ruler.to - ruler.from));
    for (const auto& [name, box] : landmarks) state["controls"][name] = {box.x, box.y, box.z, box.w};
    return state.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lucerna
