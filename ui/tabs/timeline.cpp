#include "ui/render/viewport.hpp"

namespace lucerna::ui {
namespace {

void draw_span(Workbench& workbench) {
    Clock& clock = workbench.clock;
    ImGui::Dummy({em(14), 0});
    double time = clock.time, from = clock.span.low, to = clock.span.high, seconds = clock.loop_seconds;
    if (number_field("Now", time, "ns", "The moment that is shown")) clock.playing = false;
    number_field("From", from, "ns", "Where the slider begins", {.most = to - 1e-3});
    number_field("To", to, "ns", "Where the slider ends", {.least = from + 1e-3});
    number_field("Lasts", seconds, "s", "How long the animation takes", {0.5, 600});
    clock = {{float(from), float(to)}, float(time), clock.playing, float(seconds)};
    if (ImGui::Button("Suit the event")) clock.span = workbench.shown().natural_span();
}

void draw_slider(Workbench& workbench, float width) {
    Clock& clock = workbench.clock;
    const ImVec2 low = ImGui::GetCursorScreenPos(), size{max(width, em(3)), ImGui::GetFrameHeight()};
    ImGui::InvisibleButton("time", size);
    landmark("time slider");
    const float margin = em(0.45f), left = low.x + margin, length = size.x - 2 * margin, middle = low.y + size.y / 2;
    if (ImGui::IsItemActive()) {
        clock.playing = false;
        clock.time =
            std::lerp(clock.span.low, clock.span.high, clamp((ImGui::GetMousePos().x - left) / length, 0.0f, 1.0f));
    }
    const float now = left + length * clamp(clock.span.fraction(clock.time), 0.0f, 1.0f), half = em(0.12f);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled({left, middle - half}, {left + length, middle + half},
                       ImGui::GetColorU32(ImGuiCol_FrameBgHovered), half);
    list.AddRectFilled({left, middle - half}, {now, middle + half}, ImGui::GetColorU32(kAccent), half);
    list.AddCircleFilled({now, middle}, em(ImGui::IsItemHovered() ? 0.45f : 0.38f), ImGui::GetColorU32(ImGuiCol_Text));
}

}  // namespace

void draw_light_colour(LightColour& colour) {
    ImGui::SetNextItemWidth(em(8.5f));
    choice_box("##colour", colour, {"By wavelength", "By time", "By history", "By fate", "By source"});
    tip("What the colour of photons, tracks and hits tells");
}

float timeline_height() { return ImGui::GetFrameHeightWithSpacing(); }

void draw_timeline(Workbench& workbench) {
    Clock& clock = workbench.clock;
    ImGui::BeginDisabled(!workbench.shown().sample());
    if (icon_button("rewind", Icon::rewind, "Back to the first light (Home)")) clock.time = clock.span.low;
    ImGui::SameLine();
    if (icon_button("play", clock.playing ? Icon::pause : Icon::play, "Play or pause (Space). The arrow keys step."))
        clock.playing = !clock.playing;
    ImGui::SameLine();
    draw_slider(workbench, ImGui::GetContentRegionAvail().x - em(5.5f) - ImGui::GetStyle().ItemSpacing.x);
    ImGui::SameLine();
    if (ImGui::Button((time_text(clock.time) + "###now").c_str(), {em(5.5f), 0})) ImGui::OpenPopup("span");
    tip("Click to type a time, or to change the span and the pace");
    ImGui::EndDisabled();
    if (ImGui::BeginPopup("span")) {
        if (workbench.shown().sample()) draw_span(workbench);
        ImGui::EndPopup();
    }
}

}  // namespace lucerna::ui
