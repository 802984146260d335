#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "io/csv.hpp"
#include "ui/plots.hpp"
#include "ui/tabs/views.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

/// Fewer sensors than this say nothing of the shape that they lie on.
constexpr std::size_t kFewSensors = 4;
constexpr Basis kFlat{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

/// Sensors that are all small beside the gaps between them are drawn larger, so that their colours can be told.
void enlarge(std::vector<float>& radii, const Bounds& map) {
    const auto least = float(0.22 * std::sqrt(map.size().x * map.size().y / double(radii.size())));
    if (std::ranges::max(radii) < least / 2) std::ranges::fill(radii, least);
}

std::string sensors_csv(const Workbench& workbench) {
    std::string csv = "id,path,x,y,z,hits,first_time\n";
    const Shown& shown = workbench.shown();
    for (std::size_t row = 0; const Sensor& sensor : workbench.scene()->sensors().list()) {
        const double hits = shown.sample() ? shown.sensor_hits()[row] : 0;
        csv += fmt::format("{},{},{},{},{},{:.10g},{}\n", sensor.id,
                           csv_text(path_name(workbench.scene()->detector(), sensor.path)), sensor.position.x,
                           sensor.position.y, sensor.position.z, hits,
                           hits > 0 ? fmt::to_string(shown.first_times()[row]) : "");
        ++row;
    }
    return csv;
}

}  // namespace

void SensorsTab::survey(const Workbench& workbench) {
    const Scene& scene = *workbench.scene();
    const std::vector<Sensor>& sensors = scene.sensors().list();
    // With no sensors at all, the hits of a stored event are all there is to go by.
    const bool fresh = scene_.lock() != workbench.scene() || (sensors.empty() && revision_ != workbench.revision);
    revision_ = workbench.revision;
    if (!fresh) return;
    scene_ = workbench.scene();
    points_.clear();
    radii_.clear();
    for (const Sensor& sensor : sensors) {
        points_.push_back(to_float(sensor.position));
        radii_.push_back(radius_of(scene, sensor));
    }
    show_hits_ = sensors.size() < kFewSensors;
    for (std::size_t row = 0; row < max<std::size_t>(sensors.size(), 1) && show_hits_; ++row) {
        const Bounds box =
            sensors.empty() ? workbench.loaded().default_view.focus : bounds_of(scene, sensors[row].path);
        for (int i = 0; i < 8; ++i) {
            points_.push_back(to_float({(i & 1) != 0 ? box.low.x : box.high.x, (i & 2) != 0 ? box.low.y : box.high.y,
                                        (i & 4) != 0 ? box.low.z : box.high.z}));
        }
    }
    unroll_ = fit_unroll(points_);
    lay_out();
    if (!show_hits_) enlarge(radii_, extent_);
    order_.clear();
}

void SensorsTab::lay_out() {
    flat_.clear();
    extent_ = {};
    for (std::size_t i = 0; i < points_.size(); ++i) {
        const Vec3 flat = unroll_(points_[i]);
        const double radius = i < radii_.size() ? radii_[i] : 0;
        if (i < radii_.size()) flat_.push_back(flat);
        extent_.add(Bounds{to_double(flat), to_double(flat)}.padded(radius));
    }
    if (unroll_.shape == Unroll::Shape::sphere) {
        const double half = std::sqrt(2.0) * unroll_.radius;
        extent_.add({{-2 * half, -half, 0}, {2 * half, half, 0}});
    }
    height_ = 0;
}

void SensorsTab::draw_tools(Workbench& workbench) {
    if (toggle_button("Fit", false, "Show the whole map")) height_ = 0;
    ImGui::SameLine();
    int shape = int(unroll_.shape) - 1;
    Axis axis = unroll_.axis;
    ImGui::SetNextItemWidth(em(6));
    bool changed = choice_box("##shape", shape, {"Sphere", "Cylinder", "Plane"});
    tip("The surface that is unrolled. A sphere keeps its areas, and two facing walls are set side by side.");
    ImGui::SameLine(0, em(0.2f));
    ImGui::SetNextItemWidth(em(3));
    changed |= choice_box("##axis", axis, {"x", "y", "z"});
    tip("The pole, the cylinder's axis or the plane's normal");
    if (changed) {
        unroll_ = fit_unroll(points_, Unroll::Shape(shape + 1), axis);
        lay_out();
    }
    same_line_if_room(em(8));
    if (toggle_button("Sensors##map", !show_hits_, "One disc for each sensor")) show_hits_ = false;
    ImGui::SameLine(0, em(0.2f));
    if (toggle_button("Hits", show_hits_, "Each hit where it landed; by source, two rings can be told apart"))
        show_hits_ = true;
    same_line_if_room(em(8.5f));
    if (show_hits_) {
        draw_light_colour(hit_colour_);
    } else {
        ImGui::SetNextItemWidth(em(8.5f));
        choice_box("##by", workbench.view.sensor_colour,
                   {"By hits", "By first time", "Plain", "By charge", "By digit time", "By change"});
        tip("What the colour of a sensor tells");
    }
}

std::uint32_t SensorsTab::sensor_under(const Area& area) const {
    const Vec3 point = projection_.ray(area.mouse_pixel().x, area.mouse_pixel().y).origin.hi;
    std::uint32_t found = kNone;
    float nearest = kInfinity;
    for (std::uint32_t row = 0; row < flat_.size(); ++row) {
        const float distance = length(flat_[row] - point);
        if (distance >= nearest || distance > radii_[row] + 4 * Viewport::scale() * projection_.pitch) continue;
        nearest = distance;
        found = row;
    }
    return found;
}

void SensorsTab::draw_map(Workbench& workbench, Viewport& viewport, const Area& area) {
    if (height_ == 0 || fitted_) {
        // The legend takes the foot of the picture.
        height_ = 1.1 * height_to_fit(extent_, kFlat, area.aspect());
        centre_ = extent_.centre() - DVec3{0, 0.03 * height_, extent_.centre().z};
        fitted_ = true;
    }
    if (area.moves()) {
        const double zoom = clamp(height_ * area.zoom, 0.01, 1e9) / height_;
        centre_ = moved_centre(centre_, kFlat, height_, area.drag, area.cursor, zoom);
        height_ *= zoom;
        fitted_ = false;
    }
    projection_ = flat_projection(centre_, kFlat, height_, area.width, area.height);

    Overlay overlay = Painter::overlay_of_hits(workbench, hit_colour_);
    overlay.style.hits = show_hits_;
    overlay.unroll = unroll_;
    const std::vector<SensorState>& states = *viewport.painter.sensor_states(workbench);
    std::vector<Mark> discs;
    for (std::size_t row = 0; row < flat_.size() && (!show_hits_ || flat_.size() >= kFewSensors); ++row) {
        const std::uint32_t colour =
            show_hits_ || states[row].hits == 0
                ? pack_colour(dark_sensor_colour(workbench.view.white), show_hits_ ? 0.15f : 0.7f)
                : pack_colour(viewport.painter.sensor_scale().colour_of(states[row]));
        discs.push_back({flat_[row], colour, flat_[row], -radii_[row]});
    }
    overlay.marks = viewport.painter.kept(std::move(discs));
    viewport.paint(workbench, area, {.projection = projection_}, overlay);

    const SensorRow under = area.hovered && area.dragged < 0 ? SensorRow(sensor_under(area)) : kNoSensor;
    if (under != kNoSensor) {
        tip(fmt::format("Sensor {}: {:.6g} hits", workbench.scene()->sensors().list()[under].id,
                        workbench.shown().sample() ? workbench.shown().sensor_hits()[under] : 0));
    }
    if (area.clicked) workbench.pick_sensor(under);
    if (const SensorRow row = workbench.picked_sensor(); row != kNoSensor) {
        ImGui::PushClipRect(area.low, area.high(), true);
        ImGui::GetWindowDrawList()->AddCircle(*area.place_of(projection_, to_double(flat_[row])),
                                              float(radii_[row] / height_) * area.size.y + em(0.35f), kAccent, 0,
                                              em(0.14f));
        ImGui::PopClipRect();
    }
    draw_scale_bar(area, height_, workbench.view.white);
    draw_legends(workbench, viewport, area, show_hits_ ? std::optional(hit_colour_) : std::nullopt, !show_hits_);
}

void SensorsTab::draw_table(Workbench& workbench) {
    const std::vector<Sensor>& sensors = workbench.scene()->sensors().list();
    const Shown& shown = workbench.shown();
    if (!ImGui::BeginTable(
            "sensors", 3,
            ImGuiTableFlags_Sortable | ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg | ImGuiTableFlags_PadOuterX))
        return;
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableSetupColumn("Id", 0, 0.75f);
    ImGui::TableSetupColumn("Hits", ImGuiTableColumnFlags_DefaultSort | ImGuiTableColumnFlags_PreferSortDescending, 1);
    ImGui::TableSetupColumn("First (ns)", 0, 1.35f);
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (int column = 0; column < ImGui::TableGetColumnCount(); ++column) {
        ImGui::TableNextColumn();
        ImGui::TableHeader(ImGui::TableGetColumnName());
        landmark(fmt::format("column {}", ImGui::TableGetColumnName()));
    }

    const auto value = [&](std::uint32_t row, int column) -> double {
        if (column == 0) return sensors[row].id;
        if (!shown.sample()) return 0;
        return column == 1 ? shown.sensor_hits()[row] : shown.first_times()[row];
    };
    ImGuiTableSortSpecs* const specs = ImGui::TableGetSortSpecs();
    if (specs != nullptr && specs->SpecsCount > 0 &&
        (specs->SpecsDirty || order_.size() != sensors.size() || sorted_revision_ != workbench.revision)) {
        order_.resize(sensors.size());
        std::iota(order_.begin(), order_.end(), 0);
        const double sign = specs->Specs[0].SortDirection == ImGuiSortDirection_Ascending ? 1 : -1;
        std::ranges::stable_sort(order_, {},
                                 [&](std::uint32_t row) { return sign * value(row, specs->Specs[0].ColumnIndex); });
        specs->SpecsDirty = false;
        sorted_revision_ = workbench.revision;
    }

    ImGuiListClipper clipper;
    clipper.Begin(int(order_.size()));
    const bool scroll = std::exchange(scrolled_to_, workbench.picked_sensor()) != workbench.picked_sensor() &&
                        scrolled_to_ != kNoSensor;
    if (scroll && !order_.empty())
        clipper.IncludeItemByIndex(int(std::ranges::find(order_, scrolled_to_) - order_.begin()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const auto row = SensorRow(order_[i]);
            const bool chosen = row == workbench.picked_sensor();
            ImGui::TableNextColumn();
            ImGui::PushID(i);
            if (choosable(std::to_string(sensors[row].id), chosen, ImGuiSelectableFlags_SpanAllColumns))
                workbench.pick_sensor(scrolled_to_ = chosen ? kNoSensor : row);
            if (ImGui::IsItemHovered())
                tip(path_name(workbench.scene()->detector(), sensors[row].path) + "\n" +
                    point_text(sensors[row].position));
            if (i == 0) landmark("first sensor");
            if (scroll && chosen) ImGui::SetScrollHereY();
            ImGui::PopID();
            ImGui::TableNextColumn();
            right_aligned(grouped(std::llround(value(row, 1))));
            ImGui::TableNextColumn();
            right_aligned(value(row, 1) > 0 ? fmt::format("{:.2f}", value(row, 2)) : "");
        }
    }
    ImGui::EndTable();
}

void SensorsTab::draw(Workbench& workbench, Viewport& viewport) {
    survey(workbench);
    const bool none = workbench.scene()->sensors().list().empty();
    if (none && (workbench.tallies() == nullptr || workbench.tallies()->hits == 0))
        return placeholder(workbench.scene()->sensors().description());
    if (!viewport.bare) draw_tools(workbench);
    const float table_width = viewport.bare || none || ImGui::GetContentRegionAvail().x < em(28) ? 0 : em(13);
    const Area area = viewport.begin("map", 0, table_width);
    draw_map(workbench, viewport, area);
    const bool sampled = show_hits_ && workbench.shown().sample() && workbench.shown().all().weight > 1;
    draw_captions(workbench, viewport, area,
                  sampled ? fmt::format("Sample: one hit in {:.3g}", workbench.shown().all().weight) : "");
    if (table_width == 0) return;

    ImGui::SetCursorScreenPos({area.high().x + em(0.4f), area.low.y});
    ImGui::BeginChild("table");
    if (ImGui::Button("Save as CSV…", {-FLT_MIN, 0})) save_csv(workbench, "sensors", sensors_csv(workbench));
    landmark("save sensors");
    draw_table(workbench);
    ImGui::EndChild();
}

}  // namespace lucerna::ui
