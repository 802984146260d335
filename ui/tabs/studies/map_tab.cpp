#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "run/summary.hpp"
#include "study/map/map_volume.hpp"
#include "ui/tabs/studies/map_slices.hpp"
#include "ui/tabs/studies/study_origin.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kMapWork = "Light map";
constexpr std::size_t kVolumesOffered = 2000;

class LightMapTab final : public Tab {
public:
    void prepare(Host& host) override {
        if (host.scene()->model() != model_.lock()) begin_detector(host);
        snapshot_ = look(host);
    }

    void draw_controls(Host& host) override {
        draw_settings(host);
        draw_files(host);
        if (snapshot_) draw_style(host, *snapshot_);
    }

    void draw_results(Host& host) override {
        if (!snapshot_ || !job_) {
            return placeholder(host.running(kMapWork) ? "Finding the voxels that hold the material…"
                                                      : "Choose a volume and press Make map, or open a map");
        }
        draw_caption(*snapshot_);
        origin_.draw_notice(host);
        if (const std::shared_ptr<const LightMap> map = job_->whole()) {
            for (const std::string& warning : fate_warnings(map->fates, max_bounce_)) wrapped(warning, kWarning);
        }
        const std::uint32_t clicked = slices_.draw(host, snapshot_, style_);
        if (clicked != kNone) pick(host, *snapshot_->header, clicked);
    }

    void open(Host& host, const std::filesystem::path& file) override {
        auto job = std::make_shared<MapJob>(file);
        begin_detector(host);
        job_ = std::move(job);
        origin_ = {host, false};
        const MapHeader& map = *job_->look(0)->header;
        settings_ = {.volume = map.volume,
                     .shape = map.grid.shape,
                     .count = map.count,
                     .target_error = map.target_error,
                     .per_sensor = map.per_sensor};
    }

    std::string unsaved() const override {
        const std::shared_ptr<const LightMap> map = job_ ? job_->whole() : nullptr;
        return map && map->finished() && map != saved_.lock() ? "light map" : "";
    }

    void save(Host& host) override {
        const auto write = [this, &host, map = job_->whole()](const std::filesystem::path& file) {
            host.start("Saving the map", [this, &host, map, file](Simulation&, Progress& progress) -> Host::Done {
                write_map(file, *map, progress);
                return [this, &host, map, file] {
                    saved_ = map;
                    host.notify("Wrote " + file.native(), false);
                };
            });
        };
        host.choose_file({FileRequest::Kind::save, "Save the light map", {".h5", ".hdf5"}, "map.h5", write});
    }

    void forget_results() override {
        job_.reset();
        model_.reset();
        slices_ = {};
        sensor_ = kNone;
        channel_ = 0;
    }

private:
    /// A map that is there stays, with its settings, when the detector is read again.
    void begin_detector(const Host& host) {
        model_ = host.scene()->model();
        volumes_ = volumes_to_map(*host.scene(), kVolumesOffered);
        if (!job_) settings_ = {.volume = volumes_.empty() ? "" : volumes_[0], .shape = {15, 15, 15}, .count = 1000};
    }

    /// The picked sensor is the window's, unless the map has other sensors than the scene now does.
    static bool shares_sensors(const Host& host, const MapHeader& map) {
        return std::ranges::equal(host.scene()->sensors().list(), map.sensors, {}, &Sensor::id, &MapSensor::id);
    }

    void pick(Host& host, const MapHeader& map, std::uint32_t row) {
        sensor_ = row;
        if (shares_sensors(host, map)) host.pick_sensor(SensorRow(row));
    }

    std::shared_ptr<const MapSnapshot> look(const Host& host) {
        const std::shared_ptr<const MapSnapshot> latest = job_ ? job_->look(channel_) : nullptr;
        if (!latest) return nullptr;
        const MapHeader& map = *latest->header;
        if (shares_sensors(host, map)) sensor_ = host.picked_sensor();
        channel_ = map.per_sensor && sensor_ < map.sensors.size() ? sensor_ + 1 : 0;
        return job_->look(channel_);
    }

    void draw_settings(Host& host) {
        form_label("Volume", "Light is born in its material, in every placement of it");
        name_combo("##volume", settings_.volume, [this] { return volumes_; });
        form_label("Grid", "Voxels along x, y and z");
        const std::uint32_t fewest = 1, most = 10'000;
        ImGui::DragScalarN("##grid", ImGuiDataType_U32, settings_.shape.data(), 3, 0.2f, &fewest, &most, nullptr,
                           ImGuiSliderFlags_AlwaysClamp);
        count_field("Per voxel", settings_.count, "photons", "With a target error, the most",
                    {1, double(kMaxPhotonsPerVoxel)});
        if (double percent = 100 * settings_.target_error;
            number_field("Target error", percent, "%", "A voxel stops at this relative error; 0 for none",
                         {0, 50, 0.1, "none"})) {
            settings_.target_error = percent / 100;
        }
        number_field("Wavelength", settings_.wavelength, "nm",
                     "0 takes the medium's scintillation spectrum, or else 420 nm", {0, 1e6, 1, "the medium's"});
        flag_field("A map of each sensor", settings_.per_sensor, "It takes 32 bytes for each voxel and sensor");

        const std::shared_ptr<const LightMap> earlier = job_ ? job_->whole() : nullptr;
        const bool stopped = earlier && !earlier->finished();
        if (!start_or_stop(host, kMapWork, stopped ? "Go on" : "Make map")) return;
        if (!unsaved().empty()) return host.ask_to_replace_result([this, &host] { make(host, nullptr); });
        make(host, stopped ? earlier : nullptr);
    }

    /// It goes on from `earlier`, if there is one.
    void make(Host& host, const std::shared_ptr<const LightMap>& earlier) {
        job_ = std::make_shared<MapJob>();
        origin_ = {host, false};
        max_bounce_ = host.setup().run.max_bounce;
        channel_ = 0;
        host.start(kMapWork, [job = job_, setup = host.setup(), settings = settings_, earlier = earlier](
                                 Simulation& simulation, Progress& progress) mutable {
            simulation.update(setup);
            job->fill(simulation, settings, std::move(earlier), progress);
            return Host::Done();
        });
    }

    void draw_files(Host& host) {
        const ImVec2 half{(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2, 0};
        if (ImGui::Button("Open…", half)) {
            host.choose_file({FileRequest::Kind::open,
                              "Open a light map",
                              {".h5", ".hdf5", ".checkpoint"},
                              "",
                              [&host](const std::filesystem::path& file) { host.open(file, ""); }});
        }
        ImGui::SameLine();
        const std::shared_ptr<const LightMap> map = job_ ? job_->whole() : nullptr;
        ImGui::BeginDisabled(!map || !map->finished());
        const bool saving = ImGui::Button("Save…", half);
        landmark("Save map");
        ImGui::EndDisabled();
        if (saving) save(host);
    }

    void draw_style(Host& host, const MapSnapshot& snapshot) {
        const MapHeader& map = *snapshot.header;
        heading("Show");
        choice_field("Quantity", style_.quantity, {"Chance", "Mean time", "Relative error", "Photons emitted"}, "");
        if (map.shifts) {
            choice_field("Light", style_.kind, {"All", "Direct", "Shifted"},
                         "Shifted light was absorbed and emitted again");
        } else {
            style_.kind = LightKind::all;
        }
        if (map.per_sensor) draw_sensor_choice(host, map);
        choice_field("Colours", style_.scale, {"Automatic", "Linear", "Logarithmic"}, "");
        slices_.draw_controls();
    }

    void draw_sensor_choice(Host& host, const MapHeader& map) {
        form_label("Sensor", "By id. Or click one in a slice, or pick one in another tab");
        std::string id = sensor_ < map.sensors.size() ? std::to_string(map.sensors[sensor_].id) : "All";
        const bool changed = name_combo("##sensor", id, [&map] {
            std::vector<std::string> ids{"All"};
            for (const MapSensor& sensor : map.sensors) ids.push_back(std::to_string(sensor.id));
            return ids;
        });
        landmark("map sensor");
        if (!changed) return;
        const auto found =
            std::ranges::find(map.sensors, id, [](const MapSensor& sensor) { return std::to_string(sensor.id); });
        if (found == map.sensors.end() && id != "All") return host.notify("There is no sensor " + id, true);
        pick(host, map, found == map.sensors.end() ? kNone : std::uint32_t(found - map.sensors.begin()));
    }

    static void draw_caption(const MapSnapshot& snapshot) {
        const MapHeader& map = *snapshot.header;
        const auto photons = double(std::reduce(snapshot.emitted.begin(), snapshot.emitted.end()));
        ImGui::SetCursorPosX(em(0.4f));
        const std::string where = map.material == map.volume ? map.volume : map.material + " in " + map.volume;
        wrapped(fmt::format("{}: {} photons of {}, from {} voxels", where, rounded(photons), map.light,
                            grouped(map.voxels.size())));
    }

    std::weak_ptr<const Model> model_;
    std::vector<std::string> volumes_;
    MapSettings settings_;
    std::shared_ptr<MapJob> job_;
    std::weak_ptr<const LightMap> saved_;
    StudyOrigin origin_;
    std::optional<std::uint32_t> max_bounce_;      ///< that the map was made with
    std::shared_ptr<const MapSnapshot> snapshot_;  ///< for this frame
    MapStyle style_;
    MapSlices slices_;
    std::uint32_t sensor_ = kNone;
    std::size_t channel_ = 0;
};

}  // namespace

std::unique_ptr<Tab> make_light_map_tab() { return std::make_unique<LightMapTab>(); }

}  // namespace lucerna::ui
