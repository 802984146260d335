#include <fmt/format.h>

#include "transport/step_limit.hpp"
#include "ui/panels/panels.hpp"

namespace lucerna::ui {
namespace {

void draw_sensors(Workbench& workbench) {
    SceneSettings& settings = workbench.document.draft().scene;
    form_label("Rule",
               "efficiency: optical surfaces with EFFICIENCY detect, as in Geant4. tagged: volumes that the file marks "
               "as photon detectors. Or type volume names, with * and ?.");
    name_combo("##rule", settings.sensors.rule, [&] {
        std::vector<std::string> names = volume_names(*workbench.scene());
        names.insert(names.begin(), {"auto", "efficiency", "tagged"});
        return names;
    });
    landmark("sensor rule");
    wrapped(workbench.scene()->sensors().description(),
            workbench.scene()->sensors().list().empty() ? kWarning : kMuted);
    if (!settings.pmt.categories.empty())
        flag_field("PMT model", settings.pmt.enabled,
                   "Thin films, QE and collection efficiency, as set in the PMT lab");
    if (const std::string& model = workbench.scene()->cathodes().description(); !model.empty()) wrapped(model, kMuted);
}

void draw_physics(Settings& setup) {
    std::optional<std::uint32_t>& limit = setup.run.max_bounce;
    bool limited = limit.has_value();
    flag_field("Limit steps", limited,
               "Otherwise a photon is followed for as long as such light may still be detected");
    if (limited != limit.has_value()) limit = limited ? std::optional(kFirstStepLimit) : std::nullopt;
    if (limit)
        count_field("Max steps", *limit, "", "A photon is cut off after this many steps of any kind",
                    {0, double(kMaxSteps)});
    count_field("Seed", setup.run.seed, "", "The same seed gives the same photons", {0, 0x1p53});
    flag_field("Re-emission", setup.scene.optics.reemission,
               "By REEMISSIONPROB, as in Opticks. Stock Geant4 has none.");
    flag_field("Exponential WLS delay", setup.scene.optics.exponential_wls_delay,
               "Otherwise the delay is exactly WLSTIMECONSTANT, which is Geant4's default");
}

void draw_arrays(RunSettings& run) {
    std::string names;
    for (const Array array : run.save.list()) names += fmt::format("{}{}", names.empty() ? "" : ", ", name_of(array));
    form_label("Arrays", "What File > Write results, and 'lucerna run', save");
    if (!ImGui::BeginCombo("##arrays", names.empty() ? "none" : names.c_str(), ImGuiComboFlags_HeightLarge)) return;
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        bool saved = run.save.has(Array(i));
        if (ImGui::Checkbox(std::string(name_of(Array(i))).c_str(), &saved))
            saved ? run.save.add(Array(i)) : run.save.remove(Array(i));
    }
    ImGui::Checkbox("tallies", &run.details);
    ImGui::EndCombo();
}

void draw_outputs(Workbench& workbench) {
    Settings& setup = workbench.document.draft();
    draw_arrays(setup.run);
    std::string flags = flag_names(setup.run.hit_mask.bits);
    if (text_field("Hit mask", flags, "SD or EC", "A hit has all these flags, such as SD,SC")) {
        setup.run.hit_mask = {flags.empty() ? 0 : parse_flags(flags)};
    }
    number_field("Merge window", setup.run.merge_window, "ns",
                 "The time bucket of hitmerged and hitlitemerged; 0 merges nothing", {0, 1e9, 0.1, "none"});
    count_field("Record points", setup.run.max_record, "",
                "Points in a row of record, rec and prd. Drawn tracks have at least 32.",
                {1, double(kMaxRecordPoints)});
    count_field("Events", setup.events, "", "How many are written. The window shows the first.",
                {1, double(kMaxEvents)});
}

void draw_backend(Workbench& workbench) {
    Settings& setup = workbench.document.draft();
    choice_field("Backend", setup.backend, {"auto", "cpu", "cuda"}, "auto takes the GPU if there is one");
    count_field("Threads", setup.threads, "", "On the CPU; 0 uses every core",
                {0, double(kMaxThreads), 0, "every core"});
    count_field("Launch size", setup.run.max_slot, "", "Photons in a launch; 0 chooses by the free memory",
                {0, double(kMaxPhotons), 0, "automatic"});
    if (!workbench.loaded().simulation->fallback_reason().empty())
        wrapped("Using the CPU: " + workbench.loaded().simulation->fallback_reason(), kMuted);
}

}  // namespace

void draw_setup(Workbench& workbench, std::string& define_search) {
    if (workbench.setup().geometry.empty()) return placeholder("This event has no detector to run.");
    if (section("Sources", true)) draw_sources(workbench);
    if (section("Geometry", false)) draw_defines(workbench, define_search);
    if (section("Sensors", false)) draw_sensors(workbench);
    if (section("Physics", false)) draw_physics(workbench.document.draft());
    if (section("Property overrides", false)) draw_overrides(workbench);
    if (section("Outputs", false)) draw_outputs(workbench);
    if (section("Computing", false)) draw_backend(workbench);
}

}  // namespace lucerna::ui
