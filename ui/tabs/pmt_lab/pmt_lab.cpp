// The PMT lab: one kind of tube, its films and its surroundings, to change and to plot.
#include <fmt/ranges.h>

#include <algorithm>

#include "lucerna/simulation.hpp"
#include "setup/settings.hpp"
#include "setup/tubes.hpp"
#include "ui/tabs/pmt_lab/curves.hpp"
#include "ui/tabs/pmt_lab/fitting.hpp"
#include "ui/tabs/pmt_lab/response_page.hpp"
#include "ui/tabs/pmt_lab/tube_editor.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kTestStandWork = "PMT test stand";
constexpr double kWater = 1.34;

class PmtLab final : public Tab {
public:
    void prepare(Host& host) override { follow(host); }

    void forget_results() override { response_ = {}; }

    void draw_controls(Host& host) override {
        if (page_ == Page::response) return response_.draw_controls(host);
        std::vector<std::string> names;
        for (const PmtCategory& tube : tubes_)
            names.push_back(names.size() < own_tubes_ ? tube.name : tube.name + " (built in)");
        if (is_new()) names.push_back(lab_.tube.name + " (new)");
        int index = int(is_new() ? tubes_.size() : chosen_);
        form_label("Tube", "The kinds of tube in this setup, then those that are built in");
        if (combo("##tube", index, names)) {
            unedited_ = {};
            choose(std::size_t(index));
        }
        landmark("tube");
        if (toggle_button("New tube from this one", false, "A copy, to give tables and films of its own")) {
            lab_.tube.note = fmt::format("Started from {}.", lab_.tube.name);
            lab_.tube.name = "mine";
            for (int i = 2; std::ranges::count(tubes_, lab_.tube.name, &PmtCategory::name) > 0; ++i)
                lab_.tube.name = fmt::format("mine{}", i);
            lab_.tube.tube.clear();
            ImGui::SetNextItemOpen(true);
        }
        if (section("Tables and films", false)) {
            draw_tube_editor(host, lab_.tube);
        } else if (const SmallType small; !lab_.tube.note.empty()) {
            wrapped(provenance_of(lab_.tube), kMuted);
        }

        if (number_field("Wavelength", lab_.wavelength, "nm", "Of the plots against angle, and of the test stand",
                         {100, 2000, 1})) {
            const bool follows = lab_.medium == detector_medium_;
            detector_medium_ = medium_of_detector();
            if (follows) lab_.medium = detector_medium_;
        }
        number_field("Medium n", lab_.medium, "", "The index outside the glass: air 1, water 1.34, scintillator 1.5",
                     {1, 3, 0.001});
        draw_films();
        draw_apply(host);
        draw_fitting(host);
        if (!lab_.tube.is_small()) draw_figures();
        draw_page_controls(host);
    }

    void draw_results(Host& host) override {
        update();
        draw_pages(host);
    }

private:
    enum class Page { angles, properties, test_stand, response };

    bool is_new() const { return lab_.tube.name != unedited_.name; }

    /// Takes up a new scene, and the category of a newly picked sensor. Edits stay unless their subject changed.
    void follow(const Host& host) {
        const bool renewed = scene_ != host.scene();
        if (renewed) {
            scene_ = host.scene();
            tubes_ = scene_->cathodes().settings().categories;
            own_tubes_ = tubes_.size();
            if (tubes_.empty()) tubes_ = {default_tube()};
            for (const PmtCategory& tube : built_in_tubes()) {
                if (std::ranges::count(tubes_, tube.name, &PmtCategory::name) == 0) tubes_.push_back(tube);
            }
            plotted_.reset();
        }
        const std::vector<PmtTube>& sensors = scene_->cathodes().tubes();
        const SensorRow picked = host.picked_sensor();
        if (std::exchange(picked_, picked) != picked && picked < sensors.size() && sensors[picked].category != kNone) {
            choose(sensors[picked].category);
        } else if (renewed) {
            const std::size_t same = std::ranges::find(tubes_, unedited_.name, &PmtCategory::name) - tubes_.begin();
            choose(same < tubes_.size() ? same : 0);
        }
    }

    void choose(std::size_t index) {
        chosen_ = index;
        if (tubes_[index] != unedited_) lab_.tube = unedited_ = tubes_[index];
        lab_.sensor = find_modelled_sensor(*scene_, std::uint32_t(index), lab_.tube.is_small());
        const double before = std::exchange(detector_medium_, medium_of_detector());
        if (detector_medium_ != before) lab_.medium = detector_medium_ > 0 ? detector_medium_ : kWater;
    }

    const Material* outer_material() const {
        return lab_.sensor == kNoSensor ? nullptr : &scene_->detector().materials[material_round(*scene_, lab_.sensor)];
    }

    /// At the lab's wavelength, to the digits shown; 0 if there is none.
    double medium_of_detector() const {
        const Material* material = outer_material();
        const Property* index = material != nullptr ? find_property(material->properties, "RINDEX") : nullptr;
        return index != nullptr ? std::round(1e4 * index->at(kHc / lab_.wavelength)) / 1e4 : 0;
    }

    void update() {
        if (plotted_ == lab_ && mapped_ == map_quantity_) return;
        plotted_ = lab_;
        mapped_ = map_quantity_;
        plots_[Page::properties] = property_plots(lab_, *scene_);
        plots_[Page::angles].clear();
        if (lab_.tube.is_small()) return;
        plots_[Page::angles] = angle_plots(lab_);
        map_ = angle_map(lab_, map_quantity_);
        normal_ = at_normal_incidence(lab_);
    }

    void draw_films() {
        std::vector<PmtLayer>& layers = lab_.tube.layers;
        for (std::size_t j = 1; j + 1 < layers.size(); ++j) {
            ImGui::PushID(int(j));
            number_field(layers[j].name.c_str(), layers[j].thickness, "nm", "This film's thickness",
                         {0, kThickestFilm, 0.1});
            ImGui::PopID();
        }
    }

    void draw_apply(Host& host) {
        const bool new_films = lab_.tube != unedited_ && !is_new();
        const bool new_medium = detector_medium_ > 0 && lab_.medium != detector_medium_;
        const bool applies = (new_films && chosen_ < own_tubes_) || new_medium;
        ImGui::BeginDisabled(!applies);
        if (primary_button("Apply to detector")) apply(host, new_medium);
        ImGui::EndDisabled();
        tip(new_medium ? fmt::format("Sets the tube, and scales the RINDEX of {}", display_name(outer_material()->name))
                       : "Puts these changes in the setup");
        ImGui::SameLine();
        ImGui::BeginDisabled(!new_films && !new_medium);
        if (ImGui::Button("Revert")) {
            lab_.tube = unedited_;
            if (new_medium) lab_.medium = detector_medium_;
        }
        ImGui::EndDisabled();
    }

    void draw_fitting(Host& host) {
        const PmtSettings& model = host.setup().scene.pmt;
        if (!scene_->cathodes().acts()) {
            const SmallType small;
            wrapped(model.enabled ? "No PMT model acts on this detector." : "The PMT model is turned off.", kWarning);
        }
        if (!scene_->sensors().list().empty()) {
            text_field("Sensors", ids_, "all", "Ids, such as 0-99,120");
            if (ImGui::Button("Give this tube to them")) {
                host.edit(with_tube_for(host.setup(), *scene_, lab_.tube, ids_));
                unedited_ = {.name = lab_.tube.name};  // so that the next scene's tube of this name is taken up
            }
            landmark("fit tube");
        }
        if (model.volumes.empty() && model.surfaces.empty()) return;
        constexpr std::array<std::string_view, 6> kAxes{"+x", "+y", "+z", "-x", "-y", "-z"};
        const auto axis = [](int i) { return (i < 3 ? 1.0 : -1.0) * Affine{}.rows[i % 3]; };
        int front = 0;
        while (front < 6 && axis(front) != model.front) ++front;
        form_label("Front", "The way that a tube faces, in its sensor volume's own frame");
        if (!combo("##front", front, kAxes)) return;
        Settings setup = host.setup();
        setup.scene.pmt.front = axis(front) + DVec3{};  // the sum turns -0 into 0
        host.edit(std::move(setup));
    }

    void apply(Host& host, bool new_medium) const {
        Settings setup = host.setup();
        std::vector<PmtCategory>& categories = setup.scene.pmt.categories;
        if (categories.empty()) categories = scene_->cathodes().settings().categories;
        if (!is_new() && chosen_ < std::min(own_tubes_, categories.size())) {
            categories[chosen_] = lab_.tube;
            categories[chosen_].note = provenance_of(lab_.tube);
        }
        if (new_medium) {
            const Material& material = *outer_material();
            const double index = find_property(material.properties, "RINDEX")->at(kHc / lab_.wavelength);
            setup.scene.overrides.push_back({.action = Override::Action::scale,
                                             .name = std::string(display_name(material.name)),
                                             .property = "RINDEX",
                                             .values = {lab_.medium / index},
                                             .origin = "the PMT lab"});
        }
        host.edit(std::move(setup));
    }

    void draw_figures() const {
        heading("At normal incidence");
        const auto percent = [](double fraction) { return fmt::format("{:.1f} %", 100 * fraction); };
        fact("Absorbed", percent(normal_.absorbed), "By the films, of the light from the glass");
        fact("Reflected", percent(normal_.reflected));
        fact("Transmitted", percent(normal_.transmitted));
        fact("QE", percent(normal_.qe), "As measured, before any tube's own scale");
        fact("Converted", percent(normal_.conversion), "The share of absorbed photons that free an electron");
        if (normal_.conversion >= 1) wrapped("These films absorb less than the QE needs.", kWarning);
    }

    void draw_page_controls(Host& host) {
        if (page_ == Page::angles && !lab_.tube.is_small()) {
            heading("Map");
            choice_field("Shows", map_quantity_, {"QE", "Absorbed", "Reflected", "Transmitted"},
                         "Over angle and wavelength");
        }
        if (page_ == Page::test_stand) {
            heading("Bench");
            count_field("Photons", lab_.photons, "", "For each point", {100, 1e6});
            if (primary_button("Run the test stand")) start_test_stand(host);
            if (const SmallType small; !test_stand_shape_.empty()) {
                wrapped(tested_ == lab_ ? "On " + test_stand_shape_ : "The plots are of earlier settings.",
                        tested_ == lab_ ? kMuted : kWarning);
            }
        }
        heading("Measured points");
        if (ImGui::Button("Lay over…")) ImGui::OpenPopup("overlay");
        tip("From a CSV file: the abscissa, and a column for each curve");
        landmark("lay over");
        ImGui::SameLine();
        ImGui::BeginDisabled(measured_.empty());
        if (ImGui::Button("Clear")) measured_.clear();
        ImGui::EndDisabled();
        if (!ImGui::BeginPopup("overlay")) return;
        for (const LabPlot& plot : plots_[page_]) {
            if (!plot.axis) continue;
            if (ImGui::MenuItem(plot.title.c_str())) overlay(host, plot);
            landmark("over " + plot.name);
        }
        ImGui::EndPopup();
    }

    void overlay(Host& host, const LabPlot& plot) {
        host.choose_file({FileRequest::Kind::open,
                          "Measured points",
                          {".csv", ".txt", ".tsv", ".dat"},
                          "",
                          [this, plot](const std::filesystem::path& file) {
                              const std::vector<LabSeries> read = read_measured(plot, file);
                              std::ranges::copy(read, std::back_inserter(measured_[plot.name]));
                          }});
    }

    void start_test_stand(Host& host) {
        test_stand_started_ = true;
        host.start(kTestStandWork,
                   [this, scene = scene_, lab = lab_](Simulation& simulation, Progress& progress) -> Host::Done {
                       return [this, lab, result = run_test_stand(simulation.backend(), *scene, lab, progress)] {
                           plots_[Page::test_stand] = test_stand_plots(lab, result);
                           tested_ = lab;
                           test_stand_shape_ = result.shape;
                       };
                   });
    }

    void draw_pages(Host& host) {
        if (!ImGui::BeginTabBar("pages")) return;
        for (const auto& [page, name] : {std::pair{Page::angles, "Angles"},
                                         {Page::properties, "Properties"},
                                         {Page::test_stand, "Bench"},
                                         {Page::response, "Response"}}) {
            const bool open = ImGui::BeginTabItem(name);
            landmark(name);
            if (!open) continue;
            page_ = page;
            if (page == Page::test_stand && !test_stand_started_) start_test_stand(host);
            page == Page::response ? response_.draw_plots(host) : draw_page(host);
            ImGui::EndTabItem();
        }
        ImGui::EndTabBar();
    }

    void draw_page(Host& host) {
        const std::vector<LabPlot>& plots = plots_[page_];
        if (plots.empty()) {
            placeholder(page_ == Page::angles          ? "A small tube has no films. Its QE is under Properties."
                        : host.running(kTestStandWork) ? "Sending photons…"
                                                       : "Run the test stand to send photons at one tube.");
            return;
        }
        const std::size_t columns = plots.size() > 2 ? 2 : 1;
        const ImVec2 room = ImGui::GetContentRegionAvail(), gap = ImGui::GetStyle().ItemSpacing;
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const ImVec2 size{columns == 2 ? (room.x - gap.x) / 2 : room.x, (room.y - gap.y) / 2};
        const auto go_to = [&](std::size_t i) {
            const std::size_t row = i / columns;
            ImGui::SetCursorScreenPos(corner +
                                      ImVec2(float(i % columns) * (size.x + gap.x), float(row) * (size.y + gap.y)));
        };
        for (std::size_t i = 0; i < plots.size(); ++i) {
            go_to(i);
            const auto measured = measured_.find(plots[i].name);
            draw_plot(host, plots[i], measured != measured_.end() ? measured->second : std::vector<LabSeries>{}, size);
        }
        if (page_ != Page::angles) return;
        go_to(plots.size());
        draw_map(host, map_, size);
    }

    std::shared_ptr<const Scene> scene_;
    std::vector<PmtCategory> tubes_;  ///< the scene's own, then those that are built in
    std::size_t own_tubes_ = 0, chosen_ = 0;
    std::uint32_t picked_ = kNone;
    PmtCategory unedited_;
    double detector_medium_ = -1;
    TestStandSettings lab_;
    std::string ids_;
    ResponsePage response_;

    Page page_ = Page::angles;
    MapQuantity map_quantity_ = MapQuantity::qe, mapped_ = MapQuantity::qe;
    std::optional<TestStandSettings> plotted_, tested_;
    std::map<Page, std::vector<LabPlot>> plots_;
    LabMap map_;
    NormalIncidence normal_{};
    std::map<std::string, std::vector<LabSeries>> measured_;  ///< by the name of the plot
    bool test_stand_started_ = false;
    std::string test_stand_shape_;
};

}  // namespace

std::unique_ptr<Tab> make_pmt_lab() { return std::make_unique<PmtLab>(); }

}  // namespace lucerna::ui
