// The legends of a picture. A colour bar that leaves something out says how much.
#include <fmt/format.h>

#include <numeric>

#include "ui/render/annotating.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

struct ColourBar {
    std::string title;
    std::array<float, 3> ticks;  ///< at its start, its middle and its end
    std::function<Vec3(float fraction)> colour;
    std::string beyond;  ///< what lies outside it; may be empty
};

/// Cards that pile up from a corner at the bottom right.
class Legends {
public:
    Legends(const Area& area, bool white)
        : corner_(area.high() - ImVec2(em(0.6f), em(0.6f))), top_(area.low.y), white_(white) {}

    void bar(const ColourBar& bar) {
        constexpr int kParts = 30;
        const float width = std::max({em(9.5f), width_of(bar.title), width_of(bar.beyond)});
        const ImVec2 start = begin_card({width, em(bar.beyond.empty() ? 2.9f : 4)});
        write(start, ink(white_), bar.title);
        for (int i = 0; i < kParts; ++i) {
            const auto at = [&](int part, float y) { return start + ImVec2(width * float(part) / kParts, em(y)); };
            const ImU32 left = pack_colour(bar.colour(float(i) / kParts)),
                        right = pack_colour(bar.colour(float(i + 1) / kParts));
            ImGui::GetWindowDrawList()->AddRectFilledMultiColor(at(i, 1.2f), at(i + 1, 1.75f), left, right, right,
                                                                left);
        }
        for (int i = 0; i < 3; ++i) {
            const float value = bar.ticks[i];
            const std::string number = std::fabs(value) >= 1e4f ? rounded(value) : fmt::format("{:.4g}", value);
            write(start + ImVec2(0.5f * float(i) * (width - width_of(number)), em(1.9f)), ink(white_), number);
        }
        write(start + ImVec2(0, em(3)), white_ ? ink(true) : kMuted, bar.beyond);
    }

    /// As many entries as there is room for.
    void list(std::vector<std::pair<std::string, Vec3>> entries, const std::function<Vec3(Vec3)>& as_drawn) {
        entries.resize(min(entries.size(), std::size_t(max(0.0f, (corner_.y - top_ - em(1.5f)) / em(1.15f)))));
        if (entries.empty()) return;
        float width = em(8.3f);
        for (const auto& entry : entries) width = max(width, width_of(entry.first));
        ImVec2 at = begin_card({width + em(1.2f), em(1.15f) * float(entries.size())});
        for (const auto& [name, colour] : entries) {
            ImGui::GetWindowDrawList()->AddCircleFilled(at + ImVec2(em(0.4f), em(0.55f)), em(0.36f),
                                                        pack_colour(as_drawn(colour)));
            write(at + ImVec2(em(1.2f), 0), ink(white_), name);
            at.y += em(1.15f);
        }
    }

private:
    ImVec2 begin_card(ImVec2 size) {
        const ImVec2 margin{em(0.55f), em(0.4f)}, low = corner_ - size - 2 * margin;
        ImGui::GetWindowDrawList()->AddRectFilled(low, corner_, card(white_), em(0.35f));
        corner_.y = low.y - em(0.35f);
        return low + margin;
    }

    ImVec2 corner_;
    float top_;
    bool white_;
};

std::array<float, 3> even_ticks(Range range) { return {range.low, (range.low + range.high) / 2, range.high}; }

std::vector<std::pair<std::string, Vec3>> categories(const Shown& shown, LightColour by) {
    std::vector<std::pair<std::string, Vec3>> entries;
    for (int fate = 0; by == LightColour::fate && fate < kFateCount; ++fate) {
        if (shown.tallies().fates[fate] > 0) entries.emplace_back(fate_text(Fate(fate)), fate_colour(Fate(fate)));
    }
    for (std::uint32_t i = 0;
         by == LightColour::history && i < min<std::size_t>(kCategories + 1, shown.histories().size()); ++i) {
        entries.emplace_back(i < kCategories ? shown.histories()[i].label() : "others", category_colour(i));
    }
    const std::vector<std::string>& sources = shown.sample()->sources;
    for (std::uint32_t i = 0; by == LightColour::source && i < min<std::size_t>(kCategories, sources.size()); ++i) {
        entries.emplace_back(sources[i] + (i + kCategories < sources.size() ? ", …" : ""), category_colour(i));
    }
    return entries;
}

void add_light_legend(Legends& legends, const Shown& shown, LightColour by, bool white) {
    if (by == LightColour::wavelength && shown.sample()->has_wavelengths) {
        const Range span = shown.wavelength_span();
        legends.bar({"Wavelength (nm)", even_ticks(span), [=](float fraction) {
                         return on_ground(wavelength_colour(std::lerp(span.low, span.high, fraction)), white);
                     }});
    }
    if (by == LightColour::time) {
        const Range span = shown.natural_span();
        const std::vector<std::uint64_t>& ends = shown.all().end_times;
        const auto later = double(std::reduce(ends.begin() + time_bin(span.high) + 1, ends.end()));
        legends.bar(
            {"Time (ns)", even_ticks(span), [=](float fraction) { return on_ground(time_colour(fraction), white); },
             later > 0 ? fmt::format("{:.2g}% of photons end later", 100 * later / double(shown.all().tallies.photons))
                       : ""});
    }
    legends.list(categories(shown, by), [=](Vec3 colour) { return on_ground(colour, white); });
}

void add_sensor_legend(Legends& legends, const SensorScale& scale, bool so_far) {
    std::string beyond = scale.below > 0 ? fmt::format("{} below", grouped(scale.below)) : "";
    if (scale.above > 0) beyond += fmt::format("{}{} above", beyond.empty() ? "" : ", ", grouped(scale.above));
    if (!beyond.empty()) beyond = "Off the scale: " + beyond;
    const auto colour = [&](float fraction) { return scale.colour(fraction); };
    if (scale.kind != SensorScale::Kind::count)
        return legends.bar({scale.title, even_ticks(scale.range), colour, beyond});
    legends.bar(
        {so_far ? scale.title + " so far" : scale.title, {0, scale.range.high / 4, scale.range.high}, colour, beyond});
}

}  // namespace

void draw_legends(const Workbench& workbench, Viewport& viewport, const Area& area, std::optional<LightColour> light,
                  bool sensors, const Shot* shot) {
    if (area.size.y < em(10)) return;
    const Shown& shown = workbench.shown();
    const ViewSettings& settings = workbench.view;
    const Annotating annotating(area);
    Legends legends(area, settings.white);
    if (shown.sample() && shown.tallies().photons > 0) {
        if (light) add_light_legend(legends, shown, *light, settings.white);
        const bool timed =
            settings.sensors_follow_time && settings.light.photons && shown.tracks()->outcomes.size() > 0;
        if (sensors && viewport.painter.sensor_scale().coloured > 0)
            add_sensor_legend(legends, viewport.painter.sensor_scale(), timed && shot != nullptr);
    }
    if (shot == nullptr || !settings.material_legend || area.size.x < em(48)) return;
    legends.list(viewport.painter.materials(workbench, *shot, viewport.is_settled()), [&](Vec3 colour) {
        return settings.white ? 0.9f * solid_on_ground(colour, true) : solid_on_ground(colour, false);
    });
}

}  // namespace lucerna::ui
