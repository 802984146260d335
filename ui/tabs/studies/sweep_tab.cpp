#include <implot.h>

#include <algorithm>

#include "core/error.hpp"
#include "ui/panels/panels.hpp"
#include "ui/plots.hpp"
#include "ui/tabs/studies/latest.hpp"
#include "ui/tabs/studies/study_origin.hpp"
#include "ui/tabs/studies/sweep_figure.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kSweepWork = "Sweep";

/// Judged by whether it takes a fraction close to its value.
bool is_whole(Settings setup, const NumericKey& key) {
    if (key.value != std::floor(key.value)) return false;
    try {
        set_key(setup, fmt::format("{}={}", key.key, key.value + (key.value > 0 ? -0.01 : 0.01)));
        return false;
    } catch (const InputError&) {
        return true;
    }
}

/// A first guess, with the present value at one end.
std::string range_for(const Host& host, const NumericKey& key) {
    if (is_whole(host.setup(), key)) {
        const double step = std::floor(key.value / 10), first = key.value - 5 * step;
        return fmt::format("{:.0f}:{:.0f}:6", first, first + 5 * max(step, 1.0));
    }
    if (key.value != 0) return fmt::format("{:.4g}:{:.4g}:6", key.value / 2, key.value);
    if (key.note != "mm") return "0:1:6";
    const Bounds& world = host.scene()->geometry().bounds(host.scene()->detector().world);
    return fmt::format("0:{:g}:6", to_digits(max_abs(world.size()) / 5, 1));
}

void draw_curves(const Sweep& sweep, const SweepQuantity& quantity) {
    const SweepAxis& axis = sweep.axes[0];
    ImPlot::SetupAxes(plot_label(axis.title()).c_str(), quantity.title, ImPlotAxisFlags_AutoFit,
                      ImPlotAxisFlags_AutoFit);
    if (axis.logarithmic) ImPlot::SetupAxisScale(ImAxis_X1, ImPlotScale_Log10);
    if (!axis.numeric) {
        std::vector<const char*> labels;
        labels.reserve(axis.values.size());
        for (const std::string& value : axis.values) labels.push_back(value.c_str());
        ImPlot::SetupAxisTicks(ImAxis_X1, axis.places.data(), int(labels.size()), labels.data());
    }
    ImPlot::SetupLegend(ImPlotLocation_North, ImPlotLegendFlags_Horizontal | ImPlotLegendFlags_Outside);
    for (std::size_t k = 0; k < sweep.curves(); ++k) {
        const SweepCurve curve(sweep, k, quantity);
        const std::string name =
            fmt::format("{}##{}", sweep.axes.size() > 1 ? plot_label(sweep.axes[1].values[k]) : "", k);
        const ImVec4 colour = sweep.curves() > 1 ? ImPlot::GetColormapColor(int(k)) : as_vector(kAccent);
        ImPlot::SetNextLineStyle(colour, axis.numeric ? em(0.1f) : 0);
        ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.2f), colour, 0);
        ImPlot::PlotLine(name.c_str(), curve.x.data(), curve.y.data(), int(curve.x.size()));
        ImPlot::SetNextErrorBarStyle(colour);
        ImPlot::PlotErrorBars(name.c_str(), curve.x.data(), curve.y.data(), curve.error.data(), int(curve.x.size()));
    }
}

Figure curves_figure(const Sweep& sweep, const SweepQuantity& quantity, const std::string& note) {
    const SweepAxis& axis = sweep.axes[0];
    Figure figure{sweep.axes.size() > 1 ? "For each " + sweep.axes[1].title() : quantity.title,
                  note,
                  {.label = axis.title(), .logarithmic = axis.logarithmic},
                  {quantity.title}};
    if (!axis.numeric) std::tie(figure.x.names, figure.x.places) = std::pair(axis.values, axis.places);
    for (std::size_t k = 0; k < sweep.curves(); ++k) {
        const SweepCurve curve(sweep, k, quantity);
        figure.series.push_back({sweep.axes.size() > 1 ? sweep.axes[1].values[k] : "",
                                 axis.numeric ? Figure::Series::Style::line_and_points : Figure::Series::Style::points,
                                 curve.x, curve.y, curve.error});
    }
    return figure;
}

void draw_plots(Host& host, const Sweep& sweep) {
    const auto [fewest, most] = std::ranges::minmax(sweep.points, {}, &SweepPoint::photons);
    const std::string note = fmt::format("{} of {} points, with {}{} photons each", sweep.points.size(), sweep.size(),
                                         fewest.photons < most.photons ? rounded(double(fewest.photons)) + " to " : "",
                                         rounded(double(most.photons)));
    wrapped(note);
    const std::string title =
        (sweep.axes.size() > 1 ? plot_label("For each " + sweep.axes[1].title()) + " " : "") + "##sweep";
    // The last two are of a response.
    const bool responds = !SweepCurve(sweep, 0, kSweepQuantities[4]).x.empty();
    const std::size_t columns = responds ? 3 : 2;
    const ImVec2 gap = ImGui::GetStyle().ItemSpacing, room = ImGui::GetContentRegionAvail() + gap;
    const ImVec2 size = ImVec2(room.x / float(columns), room.y / 2) - gap;
    ImPlot::PushStyleVar(ImPlotStyleVar_FitPadding, ImVec2(0.12f, 0.12f));
    for (std::size_t i = 0; i < 2 * columns; ++i) {
        if (i % columns != 0) ImGui::SameLine();
        ImGui::PushID(int(i));
        ImGui::BeginGroup();
        if (ImPlot::BeginPlot(title.c_str(), size, ImPlotFlags_NoMenus)) {
            draw_curves(sweep, kSweepQuantities[i]);
            ImPlot::EndPlot();
            plot_export(
                host, "sweep", [&] { return to_csv(sweep); },
                [&] { return curves_figure(sweep, kSweepQuantities[i], note); });
        }
        ImGui::EndGroup();
        ImGui::PopID();
    }
    ImPlot::PopStyleVar();
}

class SweepTab final : public Tab {
public:
    void prepare(Host& host) override {
        if (!latest_) begin_detector(host);
    }

    void forget_results() override { latest_.reset(); }

    void draw_controls(Host& host) override {
        draw_choice(host, "Vary", choices_[0]);
        draw_choice(host, "With a curve for each", choices_[1]);
        ImGui::Spacing();
        wrapped("Each point runs the setup as it stands, with its sources and its seed.", kMuted);
        if (start_or_stop(host, kSweepWork, "Run sweep")) start(host);

        const std::shared_ptr<const Sweep> sweep = latest_->get();
        ImGui::BeginDisabled(!sweep);
        if (ImGui::Button("Save table…", {-FLT_MIN, 0})) save_csv(host, "sweep", to_csv(*sweep));
        landmark("Save table");
        if (ImGui::Button("Save figure…", {-FLT_MIN, 0})) {
            host.choose_file({FileRequest::Kind::save,
                              "Save the figure",
                              {".png", ".svg", ".pdf"},
                              "sweep.png",
                              [&host, sweep](const std::filesystem::path& file) {
                                  sweep_figure(*sweep, host.setup().geometry.filename()).save(file);
                                  host.notify("Wrote " + file.native(), false);
                              }});
        }
        ImGui::EndDisabled();
    }

    void draw_results(Host& host) override {
        if (const std::shared_ptr<const Sweep> sweep = latest_->get()) {
            origin_.draw_notice(host);
            for (const std::string& warning : sweep->warnings) wrapped(warning, kWarning);
            return draw_plots(host, *sweep);
        }
        placeholder(host.running(kSweepWork) ? "Running the first point…"
                                             : "Choose a key and its values, and press Run sweep");
    }

private:
    struct Choice {
        std::string key, values;  ///< no key, for none
    };

    void begin_detector(Host& host) {
        latest_ = std::make_shared<Latest<Sweep>>();
        choices_ = {};
        const std::vector<NumericKey> keys = keys_to_vary(host.setup(), *host.scene());
        for (const char* const ending : {"position.z", ".ABSLENGTH.scale", ".REFLECTIVITY"}) {
            const auto found =
                std::ranges::find_if(keys, [&](const NumericKey& key) { return key.key.ends_with(ending); });
            if (found != keys.end() && choices_[0].key.empty()) choices_[0] = {found->key, range_for(host, *found)};
        }
    }

    static void draw_choice(const Host& host, const char* title, Choice& choice) {
        heading(title);
        ImGui::PushID(title);
        ImGui::SetNextItemWidth(-FLT_MIN);
        const bool changed = name_combo("##key", choice.key, [&host] {
            std::vector<std::string> names{""};
            for (const NumericKey& key : keys_to_vary(host.setup(), *host.scene())) names.push_back(key.key);
            return names;
        });
        landmark(title);
        for (const NumericKey& key : changed ? keys_to_vary(host.setup(), *host.scene()) : std::vector<NumericKey>()) {
            if (key.key == choice.key) choice.values = range_for(host, key);
        }
        if (!choice.key.empty())
            text_field("Values", choice.values, "FROM:TO:N", "FROM:TO:N, FROM:TO:N:log, or a list such as 0.9,0.95,1");
        ImGui::PopID();
    }

    void start(Host& host) {
        origin_ = {host, true};
        latest_ = std::make_shared<Latest<Sweep>>();
        host.start(kSweepWork, [latest = latest_, choices = choices_, setup = host.setup()](Simulation& simulation,
                                                                                            Progress& progress) {
            std::vector<SweepAxis> axes;
            for (const Choice& choice : choices) {
                if (!choice.key.empty()) axes.emplace_back(choice.key, choice.values);
            }
            if (axes.empty()) throw InputError("Choose a key to vary");
            simulation.update(setup);
            run_sweep(simulation, axes, progress, [&](const Sweep& so_far) { latest->set(so_far); });
            return Host::Done();
        });
    }

    StudyOrigin origin_;
    std::array<Choice, 2> choices_;
    std::shared_ptr<Latest<Sweep>> latest_;
};

}  // namespace

std::unique_ptr<Tab> make_sweep_tab() { return std::make_unique<SweepTab>(); }

}  // namespace lucerna::ui
