// Ranks the optical properties by what they do to the light, and fits them to data.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/output_file.hpp"
#include "lucerna/simulation.hpp"
#include "ui/panels/panels.hpp"
#include "ui/tabs/fit/results.hpp"
#include "ui/tabs/studies/latest.hpp"
#include "ui/tabs/studies/study_origin.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kRankWork = "Ranking";
constexpr const char* kFitWork = "Fitting";

class FitTab final : public Tab {
public:
    void forget_results() override {
        ranking_.reset();
        course_ = std::make_shared<Latest<FitCourse>>();
        options_ = {};
    }

    void draw_controls(Host& host) override {
        heading("What matters most");
        flag_field("Also index and roughness", differences_,
                   "These go by finite differences, which take two more runs each");
        if (start_or_stop(host, kRankWork, "Rank the properties")) start_ranking(host);
        draw_data(host);
        draw_parameters(host);
        heading("Fit");
        choice_field("Light", options_.normalisation, {"as set up", "one free factor", "a factor for each"},
                     "Whether the amount of light is fitted too");
        number_field("Dark", options_.dark, "", "Dark counts of a sensor, where the table gives none", {0, 1e12});
        flag_field("Each sensor's own efficiency", options_.own_efficiencies,
                   "It needs data from several source positions");
        if (start_or_stop(host, kFitWork, "Fit to the data")) start_fit(host);
        draw_outcome(host);
    }

    void draw_results(Host& host) override {
        const std::shared_ptr<const FitCourse> course = course_->get();
        if (shows_fit_ && course) {
            fit_origin_.draw_notice(host);
            return draw_fit(host, *course);
        }
        if (!ranking_ || shows_fit_) {
            return placeholder(host.running(kFitWork) || host.running(kRankWork)
                                   ? "Running…"
                                   : "Rank the properties, or choose data and parameters to fit");
        }
        ranking_origin_.draw_notice(host);
        if (const std::optional<std::string> key = draw_ranking(host, *ranking_)) set_free(*key);
    }

private:
    void set_free(const std::string& key) {
        if (!key.empty() && std::ranges::count(options_.free, key, &Parameter::key) == 0)
            options_.free.push_back({key});
    }

    void draw_data(Host& host) {
        heading("Data");
        for (int i = 0; i < int(options_.data.size()); ++i) {
            Measurement& measurement = options_.data[i];
            ImGui::PushID(i);
            const bool removed = icon_button("remove data", Icon::close, "Leave this table out");
            ImGui::SameLine();
            text(std::filesystem::path(measurement.name).filename().native());
            std::string settings = fmt::to_string(fmt::join(measurement.settings, "; "));
            if (text_field("With", settings, "the setup's source",
                           "Keys that differ for this table, such as source.position.z=500, parted by semicolons"))
                measurement.settings = settings.empty() ? std::vector<std::string>() : split_list(settings, ';');
            double photons = measurement.photons.value_or(0);
            if (number_field("Photons", photons, "", "That were emitted for these data", {0, 1e18, 0, "as set up"}))
                measurement.photons = photons > 0 ? std::optional(photons) : std::nullopt;
            ImGui::PopID();
            if (removed) options_.data.erase(options_.data.begin() + i);
        }
        if (!toggle_button("Add a table…", false, "With the columns id and hits, and perhaps low, high and dark"))
            return;
        host.choose_file(
            {FileRequest::Kind::open,
             "Counts by sensor",
             {".csv", ".txt", ".tsv", ".dat"},
             "",
             [this](const std::filesystem::path& file) { options_.data.push_back(read_measurement(file)); }});
    }

    void draw_parameters(const Host& host) {
        heading("Free parameters");
        for (int i = 0; i < int(options_.free.size()); ++i) {
            ImGui::PushID(i);
            const bool removed = icon_button("remove parameter", Icon::close, "Fix it");
            ImGui::SameLine();
            wrapped(options_.free[i].key);
            ImGui::PopID();
            if (removed) options_.free.erase(options_.free.begin() + i);
        }
        std::string key = "Add a parameter…";
        ImGui::SetNextItemWidth(-FLT_MIN);
        const auto names = [&] {
            std::vector<std::string> keys;
            for (const NumericKey& each : keys_to_vary(host.setup(), *host.scene())) keys.push_back(each.key);
            return keys;
        };
        if (name_combo("##key", key, names)) set_free(key);
        landmark("add parameter");
    }

    void draw_outcome(Host& host) {
        const std::shared_ptr<const FitCourse> course = course_->get();
        if (!course || !course->has_ended) return;
        if (ranking_ && toggle_button("Show the ranking", !shows_fit_, "In place of the fit")) shows_fit_ = !shows_fit_;
        for (std::size_t i = 0; i < fitted_tables_; ++i) {
            const std::string label =
                fitted_tables_ > 1 ? fmt::format("Pulls of table {} on the detector", i + 1) : "Pulls on the detector";
            if (!toggle_button(label.c_str(), false, "Red has more hits than the model. Esc takes the colours off."))
                continue;
            host.show_pulls(pulls_by_sensor(course->result, i, *host.scene()));
            host.show_tab(TabId::sensors);
        }
        ImGui::BeginDisabled(!fit_origin_.is_current(host));
        if (toggle_button("Apply the values", false, "Put them in the setup, and run") && course->result.setup) {
            const Settings& fitted = course->result.setup->settings();
            Settings setup = host.setup();
            std::tie(setup.scene, setup.defines, setup.source) = std::tie(fitted.scene, fitted.defines, fitted.source);
            host.edit(setup);
            host.run_again();
        }
        ImGui::EndDisabled();
        same_line_if_room(em(4));
        if (!toggle_button("Save…", false, "The values, their covariance and the pulls")) return;
        host.choose_file({FileRequest::Kind::save,
                          "Save the fit",
                          {".json"},
                          "fit.json",
                          [&host, course](const std::filesystem::path& file) {
                              write_text_file(file, to_json(course->result));
                              host.notify("Wrote " + file.native(), false);
                          }});
    }

    void start_ranking(Host& host) {
        ranking_origin_ = {host, true};
        ranking_.reset();
        shows_fit_ = false;
        host.start(kRankWork,
                   [this, setup = host.setup(), differences = differences_](Simulation& simulation,
                                                                            Progress& progress) -> Host::Done {
                       simulation.update(setup);
                       return
                           [this, ranking = rank_properties(simulation, differences, progress)] { ranking_ = ranking; };
                   });
    }

    void start_fit(Host& host) {
        if (options_.data.empty() || options_.free.empty())
            throw InputError("Add a table of data, and a parameter to fit");
        fit_origin_ = {host, true};
        fitted_tables_ = options_.data.size();
        course_ = std::make_shared<Latest<FitCourse>>();
        shows_fit_ = true;
        host.start(kFitWork, [latest = course_, setup = host.setup(), options = options_](Simulation& simulation,
                                                                                          Progress& progress) {
            simulation.update(setup);
            FitCourse course;
            const auto show = [&](const FitResult& result) {
                course.result = result;
                course.iterations.resize(max<std::size_t>(result.iterations, 1), result.parameters);
                latest->set(course);
            };
            const FitResult result = fit(simulation, options, progress, show);
            course.has_ended = true;
            show(result);
            return Host::Done();
        });
    }

    bool differences_ = false, shows_fit_ = false;
    std::optional<Ranking> ranking_;
    FitOptions options_;
    std::size_t fitted_tables_ = 0;
    std::shared_ptr<Latest<FitCourse>> course_ = std::make_shared<Latest<FitCourse>>();
    StudyOrigin ranking_origin_, fit_origin_;
};

}  // namespace

std::unique_ptr<Tab> make_fit_tab() { return std::make_unique<FitTab>(); }

}  // namespace lucerna::ui
