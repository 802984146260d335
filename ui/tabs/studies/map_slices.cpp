#include "ui/tabs/studies/map_slices.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <numeric>

#include "ui/plots.hpp"

namespace lucerna::ui {
namespace {

using Quantity = MapStyle::Quantity;

constexpr std::array kQuantityTitles{"Chance of detection (%)", "Mean arrival time (ns)", "Relative error (%)",
                                     "Photons emitted"};
constexpr ImPlotColormap kColours = ImPlotColormap_Viridis;
/// The colours leave out so many of the voxels at each end, which would otherwise flatten the rest.
constexpr double kOutliers = 0.005;
/// A map whose top is so many times its median is shown on a log scale.
constexpr double kWideRange = 10;
/// From this size in mm, axes are in metres, so that their numbers have room.
constexpr double kLargeGrid = 2000;

Estimate measure(Quantity quantity, const Arrivals& sums, std::uint64_t emitted) {
    const Estimate probability = probability_of(sums.count, emitted);
    switch (quantity) {
        case Quantity::probability: return {100 * probability.value, 100 * probability.error};
        case Quantity::time: return mean_time_of(sums);
        case Quantity::relative_error: return {sums.count > 0 ? 100 * probability.error / probability.value : NAN};
        default: return {double(emitted)};
    }
}

std::array<std::uint32_t, 3> place_of(const MapGrid& grid, std::uint32_t voxel) {
    const auto [nx, ny, nz] = grid.shape;
    return {voxel / nz / ny, voxel / nz % ny, voxel % nz};
}

void set_up_length_axis(ImAxis side, int axis, const MapGrid& grid, ImPlotAxisFlags flags) {
    const bool metres = max_abs(grid.box.size()) >= kLargeGrid;
    ImPlot::SetupAxis(side, fmt::format("{} ({})", "xyz"[axis], metres ? "m" : "mm").c_str(), flags);
    if (!metres) return;
    ImPlot::SetupAxisFormat(
        side, [](double mm, char* text, int size, void*) { return std::snprintf(text, size, "%g", mm / 1000); });
}

/// The grid, and the sensors too unless they are far away.
Bounds extent_of(const MapHeader& map) {
    Bounds all = map.grid.box;
    for (const MapSensor& sensor : map.sensors) all.add(sensor.position);
    const Bounds& chosen = max_abs(all.size()) < 2 * max_abs(map.grid.box.size()) ? all : map.grid.box;
    return chosen.padded(0.02 * max_abs(chosen.size()));
}

}  // namespace

void MapSlices::adopt(const std::shared_ptr<const MapSnapshot>& snapshot, const MapStyle& style) {
    const MapHeader& map = *snapshot->header;
    if (!snapshot_ || grid().shape != map.grid.shape || grid().box.low != map.grid.box.low) {
        // The middle voxel, or the nearest that holds the material.
        const auto [nx, ny, nz] = map.grid.shape;
        const DVec3 middle = map.grid.bounds_of(map.grid.voxel({nx / 2, ny / 2, nz / 2})).centre();
        const std::uint32_t voxel = std::ranges::min(
            map.voxels, {}, [&](std::uint32_t each) { return length(map.grid.bounds_of(each).centre() - middle); });
        at_ = place_of(map.grid, voxel);
        extent_ = extent_of(map);
        frames_to_fit_ = 2;
    }
    if (snapshot->channel > 0 && (!snapshot_ || snapshot_->channel != snapshot->channel)) {
        // A sensor may see little of the detector, so the slices go to where it sees most.
        std::uint64_t most = 0;
        for (std::size_t row = 0; row < map.voxels.size(); ++row) {
            const std::uint64_t hits = map.pick(snapshot->sums, LightKind::all, row).count;
            if (hits > most) at_ = place_of(map.grid, map.voxels[row]);
            most = max(most, hits);
        }
    }
    snapshot_ = snapshot;
    style_ = style;
    cells_.assign(map.grid.size(), {NAN, NAN});
    for (std::size_t row = 0; row < map.voxels.size(); ++row) {
        const Estimate found =
            measure(style.quantity, map.pick(snapshot->sums, style.kind, row), snapshot->emitted[row]);
        cells_[map.voxels[row]] = {float(found.value), float(found.error)};
    }
    fit_colours();
}

void MapSlices::fit_colours() {
    std::vector<float> values;
    bool has_zero = false;
    for (const Vec2 cell : cells_) {
        if (cell.x > 0) values.push_back(cell.x);
        has_zero = has_zero || cell.x == 0;
    }
    const auto quantile = [&values](double fraction) {
        const auto place = values.begin() + std::llround(fraction * double(values.size() - 1));
        std::ranges::nth_element(values, place);
        return *place;
    };
    least_ = values.empty() ? 1 : quantile(kOutliers);
    most_ = values.empty() ? 1 : quantile(1 - kOutliers);
    logarithmic_ =
        style_.scale == MapStyle::Scale::logarithmic ||
        (style_.scale == MapStyle::Scale::automatic && !values.empty() && most_ > kWideRange * quantile(0.5));
    if (!logarithmic_ && (has_zero || most_ == least_)) least_ = 0;
    if (most_ == least_) least_ /= 10;
    off_scale_ = std::ranges::count_if(cells_, [&](Vec2 cell) { return cell.x < least_ || cell.x > most_; });
}

std::string MapSlices::title() const {
    constexpr std::array kKinds{"", ", direct light", ", shifted light"};
    std::string title = kQuantityTitles[std::size_t(style_.quantity)];
    if (style_.quantity == Quantity::emitted) return title;
    const std::size_t channel = snapshot_->channel;
    return title + kKinds[std::size_t(style_.kind)] +
           (channel > 0 ? fmt::format(", sensor {}", snapshot_->header->sensors[channel - 1].id) : "");
}

std::string MapSlices::slice_place(int axis) const {
    return length_text(std::round(1e6 * centre(axis, at_[axis])) / 1e6);
}

std::string MapSlices::reading(std::array<std::uint32_t, 3> at) const {
    const std::size_t voxel = grid().voxel(at);
    const auto [value, error] = cells_[voxel];
    if (!std::ranges::binary_search(snapshot_->header->voxels, voxel))
        return "no " + snapshot_->header->material + " here";
    if (std::isnan(value)) return "no light yet";
    constexpr std::array kUnits{"%", " ns", "%", ""};
    const char* const unit = kUnits[std::size_t(style_.quantity)];
    return std::isnan(error) ? fmt::format("{:.4g}{}", value, unit)
                             : fmt::format("{:.4g} ± {:.2g}{}", value, error, unit);
}

std::string MapSlices::csv(int first_axis, int second_axis) const {
    std::string text = fmt::format("x,y,z,\"{}\",error\n", title());
    const auto cell = [](float value) { return std::isnan(value) ? "" : fmt::to_string(value); };
    std::array<std::uint32_t, 3> at = at_;
    for (std::uint32_t i = 0; i < (first_axis == second_axis ? 1 : grid().shape[first_axis]); ++i) {
        for (at[first_axis] = i, at[second_axis] = 0; at[second_axis] < grid().shape[second_axis]; ++at[second_axis]) {
            const auto [value, error] = cells_[grid().voxel(at)];
            text += fmt::format("{:.8g},{:.8g},{:.8g},{},{}\n", centre(0, at[0]), centre(1, at[1]), centre(2, at[2]),
                                cell(value), cell(error));
        }
    }
    return text;
}

std::string MapSlices::photons_text() const {
    const auto photons = double(std::reduce(snapshot_->emitted.begin(), snapshot_->emitted.end()));
    return fmt::format("{} photons of {}", rounded(photons), snapshot_->header->light);
}

Figure::Axis MapSlices::figure_axis(int axis) const {
    return {fmt::format("{} (mm)", "xyz"[axis]), grid().box.low[axis], grid().box.high[axis]};
}

Figure MapSlices::slice_figure(int normal, int across, int up) const {
    Figure::Cells cells{{title(), least_, most_, logarithmic_}, grid().shape[across]};
    std::array<std::uint32_t, 3> at = at_;
    for (at[up] = 0; at[up] < grid().shape[up]; ++at[up]) {
        for (at[across] = 0; at[across] < grid().shape[across]; ++at[across])
            cells.values.push_back(cells_[grid().voxel(at)].x);
    }
    const auto beyond =
        std::ranges::count_if(cells.values, [&](double value) { return value < least_ || value > most_; });
    return {fmt::format("{} at {} = {}", snapshot_->header->volume, "xyz"[normal], slice_place(normal)),
            photons_text() + (beyond > 0 ? fmt::format("; {} voxels are off the scale", beyond) : ""),
            figure_axis(across),
            figure_axis(up),
            {},
            cells};
}

void MapSlices::draw_controls() {
    if (!snapshot_) return;
    for (int axis = 0; axis < 3; ++axis) {
        form_label(fmt::format("Slice at {}", "xyz"[axis]), "Or click a voxel in any slice");
        const std::uint32_t first = 0, last = grid().shape[axis] - 1;
        ImGui::PushID(axis);
        ImGui::PushStyleColor(ImGuiCol_SliderGrab, ImGui::GetColorU32(kAccent, 0.45f));  // the number shows through
        ImGui::SliderScalar("##layer", ImGuiDataType_U32, &at_[axis], &first, &last, slice_place(axis).c_str(),
                            ImGuiSliderFlags_NoInput);
        ImGui::PopStyleColor();
        ImGui::PopID();
    }
    choice_field("Profile", profile_axis_, {"along x", "along y", "along z"}, "Through the chosen voxel");
    fact("Value", reading(at_), "In the chosen voxel");
    flag_field("Show sensors", show_sensors_, "Those that lie in a slice. Click one for its own map");
}

void MapSlices::draw_cells(int across, int up) const {
    // Only what is in view is drawn, and no finer than the screen can show.
    const ImPlotRect view = ImPlot::GetPlotLimits();
    const ImVec2 pixels = ImPlot::GetPlotSize();
    const auto stride = [&](int axis, double span, float size) {
        return std::uint32_t(clamp(2 * span / size * grid().shape[axis] / grid().box.size()[axis], 1.0, 1e9));
    };
    const std::uint32_t step_across = stride(across, view.X.Size(), pixels.x),
                        step_up = stride(up, view.Y.Size(), pixels.y);
    const auto corner = [&](std::uint32_t i, std::uint32_t j) {
        const ImVec2 point = ImPlot::PlotToPixels(grid().edge(across, min(i, grid().shape[across])),
                                                  grid().edge(up, min(j, grid().shape[up])));
        return ImVec2(std::round(point.x), std::round(point.y));
    };

    ImDrawList& list = *ImPlot::GetPlotDrawList();
    std::array<std::uint32_t, 3> at = at_;
    std::uint32_t &i = at[across], &j = at[up];
    for (i = grid().layer_at(across, view.X.Min); i <= grid().layer_at(across, view.X.Max); i += step_across) {
        for (j = grid().layer_at(up, view.Y.Min); j <= grid().layer_at(up, view.Y.Max); j += step_up) {
            const double value = cells_[grid().voxel(at)].x;
            if (std::isnan(value)) continue;
            const double fraction = logarithmic_ ? std::log(max(value, least_) / least_) / std::log(most_ / least_)
                                                 : (value - least_) / (most_ - least_);
            list.AddRectFilled(corner(i, j + step_up), corner(i + step_across, j),
                               ImGui::GetColorU32(ImPlot::SampleColormap(float(clamp(fraction, 0.0, 1.0)), kColours)));
        }
    }
    list.AddRect(corner(at_[across], at_[up] + 1), corner(at_[across] + 1, at_[up]), IM_COL32_WHITE, 0, 0, em(0.1f));
}

std::uint32_t MapSlices::draw_sensors(int normal, int across, int up) const {
    const std::vector<MapSensor>& sensors = snapshot_->header->sensors;
    const double middle = centre(normal, at_[normal]), reach = 0.5 * grid().box.size()[normal] / grid().shape[normal];
    const auto pixel_of = [&](const MapSensor& sensor) {
        return ImPlot::PlotToPixels(sensor.position[across], sensor.position[up]);
    };
    ImDrawList& list = *ImPlot::GetPlotDrawList();
    std::uint32_t nearest = kNone;
    float least_distance = em(0.35f);
    for (std::uint32_t row = 0; row < sensors.size() && show_sensors_; ++row) {
        if (std::fabs(sensors[row].position[normal] - middle) > reach) continue;
        const ImVec2 place = pixel_of(sensors[row]), off = place - ImGui::GetMousePos();
        list.AddCircleFilled(place, em(0.19f), IM_COL32(20, 22, 28, 255), 8);
        list.AddCircleFilled(place, em(0.13f), IM_COL32(235, 238, 244, 255), 8);
        if (std::hypot(off.x, off.y) < least_distance) nearest = row;
        least_distance = min(least_distance, std::hypot(off.x, off.y));
    }
    if (snapshot_->channel > 0)
        list.AddCircle(pixel_of(sensors[snapshot_->channel - 1]), em(0.4f), kFailure, 0, em(0.15f));
    return nearest;
}

std::uint32_t MapSlices::draw_slice(Host& host, int normal, float width, float height) {
    // Neighbouring plots share an axis, as in an engineer's drawing.
    const int across = normal == 0 ? 2 : 0, up = normal == 1 ? 2 : 1;
    const std::string name = fmt::format("{0} = {1}###{0}", "xyz"[normal], slice_place(normal));
    constexpr ImPlotFlags kFlags =
        ImPlotFlags_Equal | ImPlotFlags_NoLegend | ImPlotFlags_NoMouseText | ImPlotFlags_NoMenus;
    if (!ImPlot::BeginPlot(name.c_str(), {width, height}, kFlags)) return kNone;
    const ImPlotAxisFlags axis_flags = ImPlotAxisFlags_NoGridLines | (frames_to_fit_ > 0 ? ImPlotAxisFlags_AutoFit : 0);
    set_up_length_axis(ImAxis_X1, across, grid(), axis_flags);
    set_up_length_axis(ImAxis_Y1, up, grid(), axis_flags);
    // Two corners that cannot be seen give the plot something to fit, at first and on a double click.
    const std::array xs{extent_.low[across], extent_.high[across]}, ys{extent_.low[up], extent_.high[up]};
    ImPlot::SetNextLineStyle({0, 0, 0, 0});
    ImPlot::PlotLine("##extent", xs.data(), ys.data(), 2);

    ImPlot::PushPlotClipRect();
    draw_cells(across, up);
    const std::uint32_t sensor = draw_sensors(normal, across, up);
    ImPlot::PopPlotClipRect();

    const bool clicked = ImPlot::IsPlotHovered() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
                         ImGui::GetIO().MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < square(em(0.3f));
    if (ImPlot::IsPlotHovered()) {
        DVec3 point = grid().box.centre();
        point[across] = ImPlot::GetPlotMousePos().x;
        point[up] = ImPlot::GetPlotMousePos().y;
        std::array<std::uint32_t, 3> at = at_;
        for (const int axis : {across, up}) at[axis] = grid().layer_at(axis, point[axis]);
        if (sensor != kNone) {
            ImGui::SetTooltip("Sensor %u", snapshot_->header->sensors[sensor].id);
        } else if (grid().box.contains(point)) {
            const std::string place = point_text(grid().bounds_of(grid().voxel(at)).centre());
            ImGui::SetTooltip("%s\n%s", reading(at).c_str(), place.c_str());
            if (clicked) at_ = at;
        }
    }
    ImPlot::EndPlot();
    plot_export(
        host, fmt::format("map-slice-{}", "xyz"[normal]), [&] { return csv(across, up); },
        [&] { return slice_figure(normal, across, up); });
    return clicked ? sensor : kNone;
}

void MapSlices::draw_profile(Host& host, float width, float height) const {
    std::vector<float> places, values, errors;
    double top = 1e-6;
    std::array<std::uint32_t, 3> at = at_;
    for (std::uint32_t& layer = at[profile_axis_] = 0; layer < grid().shape[profile_axis_]; ++layer) {
        const auto [value, error] = cells_[grid().voxel(at)];
        if (std::isnan(value)) continue;
        places.push_back(float(centre(profile_axis_, layer)));
        values.push_back(value);
        errors.push_back(std::isnan(error) ? 0 : error);
        top = max<double>(top, value + errors.back());
    }
    const std::string name = fmt::format("Along {}###profile", "xyz"[profile_axis_]);
    if (!ImPlot::BeginPlot(name.c_str(), {width, height},
                           ImPlotFlags_NoLegend | ImPlotFlags_NoMenus | ImPlotFlags_NoMouseText))
        return;
    set_up_length_axis(ImAxis_X1, profile_axis_, grid(), 0);
    ImPlot::SetupAxis(ImAxis_Y1, kQuantityTitles[std::size_t(style_.quantity)]);
    ImPlot::SetupAxesLimits(grid().box.low[profile_axis_], grid().box.high[profile_axis_], 0, 1.08 * top,
                            ImPlotCond_Always);
    ImPlot::SetNextErrorBarStyle(as_vector(kAccent));
    ImPlot::PlotErrorBars("##errors", places.data(), values.data(), errors.data(), int(places.size()));
    ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.16f), as_vector(kAccent), 0);
    ImPlot::PlotScatter("##values", places.data(), values.data(), int(places.size()));
    ImPlot::EndPlot();
    plot_export(
        host, "map-profile", [&] { return csv(profile_axis_, profile_axis_); },
        [&] {
            const auto wide = [](const std::vector<float>& narrow) {
                return std::vector<double>(narrow.begin(), narrow.end());
            };
            return Figure{
                snapshot_->header->volume + " through " + point_text(grid().bounds_of(grid().voxel(at_)).centre()),
                photons_text(),
                figure_axis(profile_axis_),
                {title(), 0, 1.08 * top},
                {{"", Figure::Series::Style::points, wide(places), wide(values), wide(errors)}}};
        });
}

void MapSlices::draw_colour_bar(float width, float height) const {
    constexpr int kSteps = 64;
    const float margin = em(0.5f);  // for a number at either end
    ImPlot::PushStyleVar(ImPlotStyleVar_PlotPadding, ImVec2(ImPlot::GetStyle().PlotPadding.x, margin));
    if (!ImPlot::BeginPlot("##colours", {width, height}, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs))
        return ImPlot::PopStyleVar();
    const std::string label =
        title() + (off_scale_ > 0 ? fmt::format("; {} voxels are off the scale", off_scale_) : "");
    ImPlot::SetupAxes(nullptr, label.c_str(), ImPlotAxisFlags_NoDecorations,
                      ImPlotAxisFlags_Opposite | ImPlotAxisFlags_NoGridLines);
    ImPlot::SetupAxisScale(ImAxis_Y1, logarithmic_ ? ImPlotScale_Log10 : ImPlotScale_Linear);
    ImPlot::SetupAxesLimits(0, 1, least_, most_, ImPlotCond_Always);
    if (logarithmic_ && most_ > 5 * least_) {
        std::vector<double> ticks;
        for (int power = int(std::floor(std::log10(least_))); power <= std::log10(most_); ++power) {
            for (const double digit : {1, 2, 5}) ticks.push_back(digit * std::pow(10, power));
        }
        ImPlot::SetupAxisTicks(ImAxis_Y1, ticks.data(), int(ticks.size()));
    }
    const ImVec2 low = ImPlot::GetPlotPos(), size = ImPlot::GetPlotSize();
    for (int step = 0; step < kSteps; ++step) {
        const auto level = [&](int k) { return low.y + size.y * (1 - float(k) / kSteps); };
        ImPlot::GetPlotDrawList()->AddRectFilled(
            {low.x, level(step + 1)}, {low.x + size.x, level(step)},
            ImGui::GetColorU32(ImPlot::SampleColormap(float(step) / (kSteps - 1), kColours)));
    }
    ImPlot::EndPlot();
    ImPlot::PopStyleVar();
}

std::uint32_t MapSlices::draw(Host& host, const std::shared_ptr<const MapSnapshot>& snapshot, const MapStyle& style) {
    if (snapshot != snapshot_ || style != style_) adopt(snapshot, style);
    const ImVec2 room = ImGui::GetContentRegionAvail(), gap = ImGui::GetStyle().ItemSpacing;
    const float bar = em(6.2f), width = (room.x - bar) / 2 - gap.x, height = (room.y - gap.y) / 2;
    ImGui::BeginGroup();
    std::uint32_t clicked = draw_slice(host, 2, width, height);
    clicked = min(clicked, draw_slice(host, 1, width, height));
    ImGui::EndGroup();
    ImGui::SameLine();
    ImGui::BeginGroup();
    clicked = min(clicked, draw_slice(host, 0, width, height));
    draw_profile(host, width, height);
    ImGui::EndGroup();
    ImGui::SameLine();
    draw_colour_bar(bar, room.y);
    frames_to_fit_ = max(0, frames_to_fit_ - 1);
    return clicked;
}

}  // namespace lucerna::ui
