// What is drawn over a picture: axes, scale, captions and the sources' handles.
#include <fmt/format.h>

#include "ui/render/annotating.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

/// Each part of the filter in words, with the filter that is left without it.
std::vector<std::pair<std::string, Filter>> filter_parts(const Workbench& workbench) {
    const Filter filter = workbench.shown().filter();
    const Detector& detector = workbench.scene()->detector();
    std::vector<std::pair<std::string, Filter>> parts;
    const auto add = [&](auto member, const auto& describe) {
        Filter rest = filter;
        rest.*member = Filter{}.*member;
        if (rest != filter) parts.emplace_back(describe(filter.*member), rest);
    };
    add(&Filter::history, [](std::uint64_t key) { return History{key}.label(); });
    add(&Filter::fate, [](std::uint32_t fate) { return std::string(fate_text(Fate(fate))); });
    add(&Filter::volume,
        [&](std::uint32_t volume) { return fmt::format("in {}", display_name(detector.volumes[volume].name)); });
    add(&Filter::surface, [&](std::uint32_t surface) {
        return fmt::format("on {}",
                           surface == Filter::kBare ? "no surface" : display_name(detector.surfaces[surface].name));
    });
    add(&Filter::sensor,
        [&](std::uint32_t row) { return fmt::format("sensor {}", workbench.scene()->sensors().list()[row].id); });
    add(&Filter::time, [](Range range) { return fmt::format("{:.4g} to {:.4g} ns", range.low, range.high); });
    add(&Filter::wavelength, [](Range range) { return fmt::format("{:.4g} to {:.4g} nm", range.low, range.high); });
    return parts;
}

void draw_marker(ImVec2 at, std::optional<ImVec2> heading, bool lit) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 colour = lit ? IM_COL32(255, 240, 190, 255) : IM_COL32(255, 200, 80, 255);
    list.AddCircle(at, em(0.5f), IM_COL32(0, 0, 0, 150), 0, em(0.26f));
    list.AddCircle(at, em(0.5f), colour, 0, em(0.12f));
    list.AddCircleFilled(at, em(0.13f), colour);
    if (!heading) return;
    const float reach = std::hypot(heading->x, heading->y);
    if (reach < em(0.8f)) return;
    const ImVec2 along = (em(0.3f) / reach) * *heading, aside{-along.y, along.x}, end = at + *heading;
    list.AddLine(at + 1.7f * along, end - along, colour, em(0.12f));
    list.AddTriangleFilled(end, end - 2 * along + aside, end - 2 * along - aside, colour);
}

}  // namespace

void draw_axes(const Area& area, const Basis& basis, bool white) {
    const Annotating annotating(area);
    constexpr ImU32 kColours[] = {IM_COL32(235, 100, 96, 255), IM_COL32(96, 190, 110, 255),
                                  IM_COL32(92, 150, 245, 255)};
    const ImVec2 origin{area.low.x + em(3), area.high().y - em(3)};
    for (int axis = 0; axis < 3; ++axis) {
        const ImVec2 way(float(basis.right[axis]), float(-basis.up[axis]));
        if (std::hypot(way.x, way.y) < 0.1f) continue;
        ImGui::GetWindowDrawList()->AddLine(origin, origin + em(1.7f) * way, kColours[axis], em(0.13f));
        const ImVec2 end = origin + (em(1.7f) + em(0.6f) / std::hypot(way.x, way.y)) * way;
        write(end - ImVec2(em(0.25f), em(0.55f)), ink(white), std::string(1, "xyz"[axis]));
    }
}

void draw_scale_bar(const Area& area, double height_mm, bool white) {
    const Annotating annotating(area);
    const double mm_per_unit = height_mm / area.size.y, most = em(7.5f) * mm_per_unit;
    const double decade = decade_of(most);
    const double length = decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);
    const ImVec2 left{area.low.x + em(6.3f), std::floor(area.high().y - em(1.1f))},
        right = left + ImVec2(float(length / mm_per_unit), 0);
    const ImVec2 tick{0, -em(0.3f)}, points[] = {left + tick, left, right, right + tick};
    const std::string label = length_text(length);
    ImGui::GetWindowDrawList()->AddRectFilled(left - ImVec2(em(0.4f), em(1.6f)), right + ImVec2(em(0.4f), em(0.4f)),
                                              card(white), em(0.35f));
    ImGui::GetWindowDrawList()->AddPolyline(points, 4, ink(white), 0, max(1.0f, em(0.09f)));
    write(0.5f * (left + right) - ImVec2(width_of(label) / 2, em(1.35f)), ink(white), label);
}

std::string sample_caption(const Workbench& workbench, const Viewport& viewport) {
    const Shown& shown = workbench.shown();
    if (!shown.sample() || shown.tracks()->outcomes.size() == 0) return {};
    const LightStyle& style = workbench.view.light;
    const double all = double(shown.chosen().tallies.photons) * shown.chosen().weight;
    const auto drawn = double(viewport.canvas()->chosen_tracks());
    std::string caption = drawn < all - 0.5 ? fmt::format("Sample: {} of {} photons", rounded(drawn), rounded(all))
                                            : fmt::format("All {} photons", rounded(all));
    if (style.tracks && style.lines < drawn) {
        caption += fmt::format(", {} tracks", rounded(std::ceil(drawn / std::ceil(drawn / style.lines))));
    }
    return caption;
}

void draw_captions(Workbench& workbench, const Viewport& viewport, const Area& area, const std::string& caption) {
    const Annotating annotating(area);
    const bool white = workbench.view.white;
    const ImVec2 resume = ImGui::GetCursorScreenPos(), margin{em(0.5f), em(0.25f)};
    ImVec2 at = area.low + ImVec2(em(0.6f), em(0.6f));
    const auto line = [&](const std::string& words, ImU32 colour, ImU32 ground, float extra) {
        const ImVec2 size = ImVec2(width_of(words) + extra, em()) + 2 * margin;
        ImGui::GetWindowDrawList()->AddRectFilled(at, at + size, ground, em(0.35f));
        write(at + margin, colour, words);
        at.y += size.y + em(0.25f);
        return size;
    };
    const bool timed = viewport.bare && workbench.shown().sample() && workbench.view.light.photons;
    if (timed) line("t = " + time_text(workbench.clock.time), ink(white), card(white), 0);
    if (!caption.empty()) line(caption, white ? ink(true) : kMuted, card(white), 0);
    if (const StoredChoice& stored = workbench.stored(); stored.has_several()) {
        const std::vector<StoredRun::Entry>& entries = stored.run->entries();
        line(stored.index ? fmt::format("Event {}, one of {}", entries[*stored.index].number, grouped(entries.size()))
                          : fmt::format("The sum of {} events", grouped(entries.size())),
             ink(white), card(white), 0);
    }
    if (const Pin* const pin = workbench.reference()) {
        if (const std::optional<Change> change = change_in_hits(workbench.shown(), *pin))
            line(fmt::format("Hits {} from {}", change->text(), pin->name), ink(white), card(white), 0);
    }
    if (const std::vector<Finding>* const overlaps = workbench.new_overlaps();
        overlaps != nullptr && !overlaps->empty())
        line("These values make volumes overlap; see Setup > Geometry", kFailure, card(false), 0);
    if (workbench.is_stale()) line("The setup has changed since this run", kWarning, card(false), 0);

    for (const auto& [words, rest] : filter_parts(workbench)) {
        const ImVec2 start = at, size = line("Only " + words, IM_COL32_WHITE, IM_COL32(40, 104, 176, 235),
                                             viewport.bare ? 0 : em(1));
        if (viewport.bare) continue;
        write(start + ImVec2(size.x - em(1.05f), margin.y), IM_COL32_WHITE, "×");
        ImGui::SetCursorScreenPos(start);
        ImGui::PushID(int(start.y));
        if (ImGui::InvisibleButton("filter", size)) workbench.set_filter(rest);
        tip("Take this filter off. Esc takes off all.");
        ImGui::PopID();
    }
    ImGui::SetCursorScreenPos(resume - ImVec2(0, ImGui::GetStyle().ItemSpacing.y));
    ImGui::Dummy({});
}

void draw_picked_point(const Workbench& workbench, const Area& area, const Projection& projection) {
    const Annotating annotating(area);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto* const face = std::get_if<PickedFace>(&workbench.selection.picked);
    if (const auto at = face != nullptr ? area.place_of(projection, face->along[face->index].position) : std::nullopt) {
        list.AddCircleFilled(*at, em(0.34f), IM_COL32(0, 0, 0, 200));
        list.AddCircleFilled(*at, em(0.23f), IM_COL32_WHITE);
    }
    if (const std::vector<Finding>* const overlaps = workbench.new_overlaps()) {
        for (const Finding& overlap : *overlaps) {
            if (const auto at = overlap.place ? area.place_of(projection, overlap.place->position) : std::nullopt)
                list.AddCircle(*at, em(1), kFailure, 0, em(0.15f));
        }
    }
    const auto* const volume = std::get_if<PickedVolume>(&workbench.selection.picked);
    if (const auto at = volume != nullptr && volume->flaw ? area.place_of(projection, *volume->flaw) : std::nullopt) {
        list.AddCircle(*at, em(1), kFailure, 0, em(0.15f));
        landmark("flaw", *at, *at);
    }
}

void draw_source_handles(Workbench& workbench, const Viewport& viewport, const Area& area,
                         const Projection& projection) {
    if (!workbench.view.light.gensteps) return;
    const Annotating annotating(area);
    for (const SourceSpot& spot : workbench.spots()) {
        const auto at = area.place_of(projection, spot.position);
        if (!at || at->x < area.low.x || at->y < area.low.y || at->x > area.high().x || at->y > area.high().y) continue;
        const double mm_per_unit =
            projection.pixel_size(projection.to_view(to_float(spot.position)).z) * float(area.height) / area.size.y;
        std::optional<ImVec2> heading;
        if (spot.direction)
            heading = area.place_of(projection, spot.position + em(3) * mm_per_unit * normalize(*spot.direction))
                          .value_or(*at) -
                      *at;
        if (viewport.bare) {
            draw_marker(*at, heading, false);
            continue;
        }
        ImGui::SetCursorScreenPos(*at - ImVec2(em(0.7f), em(0.7f)));
        ImGui::PushID(int(spot.source));
        ImGui::InvisibleButton("source", {em(1.4f), em(1.4f)});
        ImGui::PopID();
        landmark(fmt::format("source {}", spot.source + 1));
        draw_marker(*at, heading, ImGui::IsItemHovered() || ImGui::IsItemActive());
        if (!ImGui::IsItemActive()) tip(fmt::format("Source at {}. Drag to move it.", point_text(spot.position)));
        if (ImGui::IsItemActivated()) workbench.current_source = spot.source;
        const ImVec2 shift = ImGui::GetMousePos() - *at;
        if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left) ||
            std::hypot(shift.x, shift.y) < 1)
            continue;
        DVec3 position = spot.position + mm_per_unit * to_double(shift.x * projection.right - shift.y * projection.up);
        const double grain = decade_of(mm_per_unit / 2);
        for (int axis = 0; axis < 3; ++axis) {
            if (std::fabs(position[axis] - spot.position[axis]) > grain / 2) {
                position[axis] = std::round(position[axis] / grain) * grain;
            } else {
                position[axis] = spot.position[axis];
            }
        }
        workbench.current_source = workbench.document.move_source(spot.source, position);
    }
}

}  // namespace lucerna::ui
