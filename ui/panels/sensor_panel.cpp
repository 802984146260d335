#include "ui/panels/sensor_panel.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>
#include <implot.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "ui/plots.hpp"
#include "ui/quantities.hpp"
#include "ui/render/painter.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

void draw_efficiency(const Scene& scene, SensorRow row, double wavelength) {
    const std::vector<PmtTube>& tubes = scene.cathodes().tubes();
    const auto show = [&](double efficiency) {
        fact("QE", fmt::format("{:.1f}% at {:.0f} nm", 100 * efficiency, wavelength),
             "At the commonest wavelength of the hits");
    };
    if (row < tubes.size() && tubes[row].category != kNone) {
        const PmtCategory& category = scene.cathodes().settings().categories[tubes[row].category];
        fact("Category", category.name);
        return show(tubes[row].qe_scale * category.qe.at(kHc / wavelength));
    }
    const Sensor& sensor = scene.sensors()[row];
    const SceneView tables = scene.host_view();
    std::uint32_t surface = tables.placement(sensor.path.back()).entry_surface;
    for (const BorderSurface& border : scene.detector().borders) {
        if (surface == kNone && border.to_placement == first_cell_of(scene.detector(), sensor.path.back()))
            surface = border.surface;
    }
    if (surface == kNone) surface = tables.volumes[sensor.volume].skin;
    if (surface == kNone) return;
    if (const Property* const efficiency = find_property(scene.detector().surfaces[surface].properties, "EFFICIENCY")) {
        fact("Efficiency", fmt::format("{:.1f}% at {:.0f} nm", 100 * efficiency->at(kHc / wavelength), wavelength),
             "The chance that a photon absorbed there is detected");
    }
}

void draw_trace(Workbench& workbench, const view::Signals::Trace& trace) {
    const SmallType small;
    if (trace.times.empty() ||
        !ImPlot::BeginPlot("##waveform", {-1, em(12)}, ImPlotFlags_NoMenus | ImPlotFlags_NoMouseText))
        return;
    ImPlot::SetupAxes("Time (ns)", "Voltage (mV)", 0, ImPlotAxisFlags_AutoFit);
    ImPlot::SetupLegend(ImPlotLocation_NorthEast);
    // At first it shows where the pulses are.
    constexpr double kBefore = 30, kAfter = 150;
    const auto [first, last] =
        trace.hit_times.empty() ? std::ranges::minmax(trace.times) : std::ranges::minmax(trace.hit_times);
    ImPlot::SetupAxisLimits(ImAxis_X1, max(first - kBefore, trace.times.front()),
                            min(last + kAfter, trace.times.back()));
    ImPlot::SetNextLineStyle(as_vector(kAccent));
    ImPlot::PlotLine("##voltage", trace.times.data(), trace.voltages.data(), int(trace.times.size()));
    const std::vector<double> floor(trace.hit_times.size(), 0);
    ImPlot::SetNextMarkerStyle(ImPlotMarker_Up, em(0.25f), as_vector(kWarning), 0, as_vector(kWarning));
    ImPlot::PlotScatter("true hits", trace.hit_times.data(), floor.data(), int(floor.size()));
    ImPlot::EndPlot();
    landmark("waveform");
    plot_export(
        workbench, "waveform",
        [&] {
            std::string csv = "time,voltage_mv\n";
            for (std::size_t i = 0; i < trace.times.size(); ++i)
                csv += fmt::format("{},{:.6g}\n", trace.times[i], trace.voltages[i]);
            return csv;
        },
        [&] {
            return Figure{"Waveform",
                          fmt::format("{} hits", floor.size()),
                          {"Time (ns)"},
                          {"Voltage (mV)"},
                          {{"", Figure::Series::Style::line, trace.times, trace.voltages},
                           {"true hits", Figure::Series::Style::points, trace.hit_times, floor}}};
        });
}

void draw_signals(Workbench& workbench, SensorRow row) {
    const view::Signals* const signals = workbench.signals();
    if (signals == nullptr || (signals->charges[row] == 0 && signals->trace.times.empty())) return;
    fact("Charge", fmt::format("{:.4g} pe", signals->charges[row]),
         "Of its digits, with no trigger; where events are added up here, of the first");
    if (signals->charges[row] != 0) fact("First digit", time_text(signals->first_times[row]));
    ImGui::PushID(int(row));
    draw_trace(workbench, signals->trace);
    ImGui::PopID();
}

/// In words, beside its neighbours.
std::string verdict_on(const view::LightAtSensors& light) {
    const view::SensorLight& own = light.sensors.front();
    double reached = 0, detected = 0;
    for (const view::SensorLight& other : std::span(light.sensors).subspan(1)) {
        reached += double(other.reached());
        detected += double(other.detected);
    }
    const double usual = reached / double(max<std::size_t>(light.sensors.size(), 2) - 1);
    const double expected = double(own.reached()) * detected / max(reached, 1.0);
    const auto is_short = [](double count, double mean) {
        return count < 0.8 * mean && mean - count > 4 * std::sqrt(mean);
    };
    if (own.reached() == 0)
        return usual < 5 ? "Too little light comes here to tell."
                         : "No light reaches it, though it reaches its neighbours.";
    if (own.detected == 0 && expected > 5) return "Light reaches it, and it detects none.";
    if (is_short(double(own.detected), expected)) return "It detects less of its light than its neighbours do.";
    if (is_short(double(own.reached()), usual)) return "Less light reaches it than its neighbours.";
    return light.sensors.size() > 1 ? "It does about as well as its neighbours." : "";
}

}  // namespace

double typical_wavelength(const Workbench& workbench) {
    const double commonest = workbench.shown().sample() ? workbench.shown().commonest_wavelength() : 0;
    return commonest > 0 ? commonest : 420;
}

void SensorPanel::draw_light(Workbench& workbench, SensorRow row) {
    if (workbench.setup().geometry.empty() || !workbench.loaded().serves(workbench.setup()) ||
        !section("Light that reached it", false))
        return;
    const view::LightAtSensors* const light =
        light_.get(workbench, {workbench.scene().get(), workbench.results, row},
                   [row, setup = workbench.setup()](Simulation& simulation, Progress& progress) {
                       simulation.update(setup);
                       return view::light_at_sensor(simulation, row, progress);
                   });
    if (light == nullptr && light_.is_coming(workbench)) return wrapped("Following the light…", kMuted);
    if (light == nullptr) {
        if (toggle_button("Follow the light", false, "It was stopped")) light_.forget(workbench);
        return;
    }
    const std::string verdict = verdict_on(*light);
    wrapped(verdict);
    landmark("verdict: " + verdict);
    const SmallType small;
    if (!ImGui::BeginTable("light", 5, ImGuiTableFlags_RowBg)) return;
    for (const auto& [title, help] : {std::pair{"Id", "This sensor, and the nearest of its kind"},
                                      {"Came", "Photons that reached it"},
                                      {"Hits", "Detected"},
                                      {"Lost", "Absorbed there, with no hit"},
                                      {"Left", "Reflected or passed through"}}) {
        ImGui::TableNextColumn();
        right_aligned(title, kMuted);
        tip(help);
    }
    for (const view::SensorLight& sensor : light->sensors) {
        for (const std::uint64_t number : {std::uint64_t{workbench.scene()->sensors()[sensor.row].id}, sensor.reached(),
                                           sensor.detected, sensor.absorbed, sensor.left}) {
            ImGui::TableNextColumn();
            right_aligned(std::to_string(number), sensor.row == row ? kAccent : 0);
        }
    }
    ImGui::EndTable();
    wrapped(fmt::format("Of {} photons that were followed again.", grouped(light->photons)), kMuted);
}

void SensorPanel::draw_search(Workbench& workbench) {
    const Scene& scene = *workbench.scene();
    const std::vector<Sensor>& sensors = scene.sensors().list();
    if (sensors.empty()) return;
    ImGui::SetNextItemWidth(-FLT_MIN);
    const bool entered = ImGui::InputTextWithHint("##sensor", "Find a sensor by id or name…", &search_,
                                                  ImGuiInputTextFlags_EnterReturnsTrue);
    landmark("find sensor");
    if (!entered) return;
    const std::string typed(trim(std::exchange(search_, ""))), pattern = "*" + lower_case(typed) + "*";
    const std::optional<std::uint32_t> id = parse_exactly<std::uint32_t>(typed);
    const auto found = std::ranges::find_if(sensors, [&](const Sensor& sensor) {
        return id ? sensor.id == *id
                  : matches_glob(pattern, lower_case(fmt::format("{} {}", path_name(scene.detector(), sensor.path),
                                                                 scene.detector().volumes[sensor.volume].name)));
    });
    if (found == sensors.end())
        throw InputError("No sensor has the {} '{}'; the Sensors tab lists them", id ? "id" : "name", typed);
    const auto row = SensorRow(std::uint32_t(found - sensors.begin()));
    workbench.pick_sensor(row);
    focus_on_sensor(workbench, row);
}

void SensorPanel::draw(Workbench& workbench, SensorRow row) {
    const Scene& scene = *workbench.scene();
    const Sensor& sensor = scene.sensors()[row];
    heading(fmt::format("Sensor {}", sensor.id));
    fact("Volume", std::string(display_name(scene.detector().volumes[sensor.volume].name)));
    tip(path_name(scene.detector(), sensor.path));
    fact("Position", point_text(sensor.position));
    draw_efficiency(scene, row, typical_wavelength(workbench));
    const Shown& shown = workbench.shown();
    if (shown.sample()) {
        const double hits = shown.sensor_hits()[row];
        fact("Hits", fmt::format("{} ± {:.0f}", grouped(std::llround(hits)), std::sqrt(hits * shown.sensor_weight())));
        if (hits > 0) fact("First hit", time_text(shown.first_times()[row]));
        if (const Pin* const pin = workbench.reference()) {
            if (const std::optional<Change> change = change_by_sensor(shown, *pin)[row])
                fact("Change", change->text(), "From " + pin->name);
        }
    }
    if (row < workbench.pulls().size() && !std::isnan(workbench.pulls()[row]))
        fact("Pull", fmt::format("{:+.2f}", workbench.pulls()[row]));
    if (toggle_button("Fly there", false, "Look at this sensor from the middle of the detector"))
        focus_on_sensor(workbench, row);
    same_line_if_room(em(5));
    if (toggle_button("PMT lab##jump", false, "Its films, QE and collection efficiency"))
        workbench.show_tab(TabId::pmt);
    draw_light(workbench, row);
    draw_signals(workbench, row);
    if (!shown.sample() || shown.chosen().tallies.hits == 0) return;
    ImGui::BeginChild("times", {0, em(9)});
    times_.draw(workbench, {hit_times_of(shown.chosen()), std::nullopt, workbench.revision, 0.02}, nullptr);
    ImGui::EndChild();
}

}  // namespace lucerna::ui
