#include "ui/widgets.hpp"

#include <fmt/format.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "core/text.hpp"

namespace lucerna::ui {
namespace {

ImVec2 size_of(std::string_view words) { return ImGui::CalcTextSize(words.data(), words.data() + words.size()); }

bool drag(const char* id, double& value, const char* format, Limits limits) {
    const double step = limits.step > 0 ? limits.step : max(0.005 * std::fabs(value), 0.01);
    const double before = value;
    ImGui::DragScalar(id, ImGuiDataType_Double, &value, float(step), nullptr, nullptr, format,
                      ImGuiSliderFlags_NoRoundToFormat);
    if (value == before) return false;
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        const double grain = decade_of(step);
        value = std::round(value / grain) * grain;
    }
    value = std::isfinite(value) ? clamp(value, limits.least, limits.most) : before;
    return value != before;
}

void draw_icon(Icon icon, ImVec2 centre, float r, ImU32 colour) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](float x, float y) { return centre + r * ImVec2(x, y); };
    const float stroke = r / 3.5f;
    switch (icon) {
        case Icon::play: return list.AddTriangleFilled(at(-0.7f, -1), at(1, 0), at(-0.7f, 1), colour);
        case Icon::open: return list.AddTriangleFilled(at(-0.8f, -0.5f), at(0.8f, -0.5f), at(0, 0.7f), kMuted);
        case Icon::shut: return list.AddTriangleFilled(at(-0.5f, -0.8f), at(0.7f, 0), at(-0.5f, 0.8f), kMuted);
        case Icon::pause:
            list.AddRectFilled(at(-0.8f, -1), at(-0.2f, 1), colour);
            return list.AddRectFilled(at(0.2f, -1), at(0.8f, 1), colour);
        case Icon::rewind:
            list.AddRectFilled(at(-1, -1), at(-0.55f, 1), colour);
            return list.AddTriangleFilled(at(1, -1), at(1, 1), at(-0.5f, 0), colour);
        case Icon::close:
            list.AddLine(at(-0.8f, -0.8f), at(0.8f, 0.8f), colour, stroke);
            return list.AddLine(at(-0.8f, 0.8f), at(0.8f, -0.8f), colour, stroke);
        case Icon::eye:
            list.AddCircleFilled(centre, 0.5f * r, colour);
            return list.AddEllipse(centre, {1.4f * r, 0.85f * r}, colour, 0, 0, stroke);
        case Icon::eye_shut:
            list.AddLine(at(-1.1f, 1), at(1.1f, -1), ImGui::GetColorU32(kMuted, 0.6f), stroke);
            return list.AddEllipse(centre, {1.4f * r, 0.85f * r}, ImGui::GetColorU32(kMuted, 0.6f), 0, 0, stroke);
    }
}

}  // namespace

void text(std::string_view words, ImU32 colour) {
    if (colour != 0) ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(words.empty() ? "" : words.data(), words.empty() ? nullptr : words.data() + words.size());
    if (colour != 0) ImGui::PopStyleColor();
}

std::string break_lines(std::string_view words, float width, const std::function<float(std::string_view)>& width_of) {
    std::string lines(words);
    // `gap` is the last space of the line so far.
    for (std::size_t line = 0, gap = 0, end = 0; end <= lines.size(); ++end) {
        if (end < lines.size() && lines[end] != ' ' && lines[end] != '\n') continue;
        if (gap > line && width_of(std::string_view(lines).substr(line, end - line)) > width) {
            lines[gap] = '\n';
            line = gap + 1;
        }
        gap = end;
        if (end < lines.size() && lines[end] == '\n') line = end + 1;
    }
    return lines;
}

void wrapped(std::string_view words, ImU32 colour, float width) {
    if (width == 0) width = max(ImGui::GetContentRegionAvail().x, 1.0f);
    // ImGui would break after any full stop, even within a number. It is left only the words that no line can hold.
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + width + 1);
    text(break_lines(words, width, [](std::string_view line) { return size_of(line).x; }), colour);
    ImGui::PopTextWrapPos();
}

void right_aligned(std::string_view words, ImU32 colour) {
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + max(0.0f, ImGui::GetContentRegionAvail().x - size_of(words).x));
    text(words, colour);
}

void heading(std::string_view words) {
    ImGui::Spacing();
    wrapped(words, kAccent);
    ImGui::Separator();
}

bool section(const char* title, bool open_at_first) {
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetColorU32(ImGuiCol_PopupBg));
    const bool open = ImGui::CollapsingHeader(title, open_at_first ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    ImGui::PopStyleColor();
    landmark(fmt::format("section {}", title));
    return open;
}

void placeholder(std::string_view words) {
    const ImVec2 room = ImGui::GetContentRegionAvail(), size = size_of(words);
    ImGui::SetCursorPos(ImGui::GetCursorPos() + 0.5f * ImVec2(max(0.0f, room.x - size.x), max(0.0f, room.y - size.y)));
    wrapped(words, kMuted);
}

void tip(std::string_view words) {
    if (words.empty() || !ImGui::BeginItemTooltip()) return;
    wrapped(words, 0, em(26));
    ImGui::EndTooltip();
}

bool choosable(std::string_view words, bool chosen, ImGuiSelectableFlags flags) {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const bool clicked = ImGui::Selectable("##line", chosen, flags);
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    ImGui::GetWindowDrawList()->AddText({start.x, std::floor((low.y + high.y - em()) / 2)},
                                        ImGui::GetColorU32(ImGuiCol_Text), words.data(), words.data() + words.size());
    return clicked;
}

void same_line_if_room(float width) {
    ImGui::SameLine();
    if (ImGui::GetContentRegionAvail().x < width) ImGui::NewLine();
}

void form_label(std::string_view label, std::string_view help) {
    const float start = ImGui::GetCursorPosX(),
                width = clamp(0.36f * ImGui::GetContentRegionAvail().x, em(5.6f), em(9));
    ImGui::AlignTextToFramePadding();
    text(label, kMuted);
    tip(help);
    ImGui::SameLine();
    ImGui::SetCursorPosX(max(start + width, ImGui::GetCursorPosX()));
    ImGui::SetNextItemWidth(-FLT_MIN);
}

void fact(std::string_view label, std::string_view value, std::string_view help) {
    const float start = ImGui::GetCursorPosX();
    text(label, kMuted);
    tip(help);
    ImGui::SameLine();
    ImGui::SetCursorPosX(max(start + em(5.8f), ImGui::GetCursorPosX()));
    wrapped(value);
}

bool number_box(const char* id, double& value, const char* unit, Limits limits) {
    const bool named = value == 0 && limits.zero != nullptr;
    std::string format = named && !ImGui::TempInputIsActive(ImGui::GetID(id)) ? "" : "%.10g ";
    const std::string after = named ? limits.zero : unit;
    for (const char c : after) format.append(c == '%' ? 2 : 1, c);
    return drag(id, value, format.c_str(), limits);
}

bool number_field(const char* label, double& value, const char* unit, std::string_view help, Limits limits) {
    form_label(label, help);
    const bool changed = number_box(fmt::format("##{}", label).c_str(), value, unit, limits);
    tip(help);
    landmark(label);
    return changed;
}

bool vector_field(const char* label, DVec3& value, std::string_view help, double step) {
    text(label, kMuted);
    tip(help);
    ImGui::PushID(label);
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x, width = (ImGui::GetContentRegionAvail().x - 2 * gap) / 3;
    bool changed = false;
    for (int axis = 0; axis < 3; ++axis) {
        if (axis > 0) ImGui::SameLine(0, gap);
        ImGui::SetNextItemWidth(width);
        const char name = "xyz"[axis];
        changed |= drag(fmt::format("##{}", name).c_str(), value[axis], fmt::format("{}  %.6g", name).c_str(),
                        {-1e12, 1e12, step});
        tip(help);
    }
    ImGui::PopID();
    return changed;
}

bool flag_field(const char* label, bool& value, std::string_view help) {
    const bool changed = ImGui::Checkbox(label, &value);
    tip(help);
    landmark(label);
    return changed;
}

bool text_box(const char* id, std::string& value, const char* hint) {
    // While the box is active ImGui holds the text, and hands it over again in the frame that ends the edit.
    std::string typed = value;
    ImGui::InputTextWithHint(id, hint, &typed);
    if (!ImGui::IsItemDeactivatedAfterEdit() || typed == value) return false;
    value = typed;
    return true;
}

bool text_field(const char* label, std::string& value, const char* hint, std::string_view help) {
    form_label(label, help);
    const bool changed = text_box(fmt::format("##{}", label).c_str(), value, hint);
    tip(help);
    landmark(label);
    return changed;
}

namespace {

/// BeginCombo would cut its preview short at "##".
bool begin_combo(const char* id, std::string_view shown) {
    const ImVec2 corner = ImGui::GetCursorScreenPos() + ImGui::GetStyle().FramePadding;
    const ImVec4 clip{corner.x, corner.y, corner.x + ImGui::CalcItemWidth() - ImGui::GetFrameHeight() - em(0.5f),
                      corner.y + em(2)};
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 colour = ImGui::GetColorU32(ImGuiCol_Text);
    const bool open = ImGui::BeginCombo(id, nullptr, ImGuiComboFlags_HeightLarge);
    list.AddText(nullptr, 0, corner, colour, shown.data(), shown.data() + shown.size(), 0, &clip);
    return open;
}

bool combo_line(int index, std::string_view words, bool chosen) {
    ImGui::PushID(index);
    const bool clicked = choosable(words, chosen);
    landmark(words);
    ImGui::SameLine(0, 0);
    ImGui::SetCursorPosX(ImGui::GetStyle().WindowPadding.x);
    ImGui::Dummy(size_of(words));
    ImGui::PopID();
    return clicked;
}

}  // namespace

bool combo(const char* id, int& index, std::span<const std::string_view> words) {
    if (!begin_combo(id, std::size_t(index) < words.size() ? words[index] : "")) return false;
    const int before = index;
    for (int i = 0; i < int(words.size()); ++i) {
        if (combo_line(i, words[i], i == before)) index = i;
    }
    ImGui::EndCombo();
    return index != before;
}

bool combo(const char* id, int& index, const std::vector<std::string>& names) {
    return combo(id, index, std::vector<std::string_view>(names.begin(), names.end()));
}

bool name_combo(const char* id, std::string& value, const std::function<std::vector<std::string>()>& names) {
    constexpr int kMaxShown = 300;
    const auto shown_as = [](const std::string& name) { return name.empty() ? "none" : std::string_view(name); };
    if (!begin_combo(id, shown_as(value))) return false;
    static std::string typed;  // only one list is open at a time
    if (ImGui::IsWindowAppearing()) {
        typed.clear();
        ImGui::SetKeyboardFocusHere();
    }
    ImGui::SetNextItemWidth(em(15));
    bool changed = ImGui::InputTextWithHint("##search", "Search, or type and press Enter", &typed,
                                            ImGuiInputTextFlags_EnterReturnsTrue);
    if (changed) {
        value = typed;
        ImGui::CloseCurrentPopup();
    }
    const std::string pattern = "*" + lower_case(typed) + "*";
    int shown = 0;
    for (const std::string& name : names()) {
        if (!matches_glob(pattern, lower_case(shown_as(name)))) continue;
        if (++shown > kMaxShown) {
            text("Type to find the others", kMuted);
            break;
        }
        if (!combo_line(shown, shown_as(name), name == value)) continue;
        value = name;
        changed = true;
    }
    ImGui::EndCombo();
    return changed;
}

bool menu_item(const char* label, const char* keys, bool enabled, bool ticked) {
    const bool chosen = ImGui::MenuItem(label, keys, ticked, enabled);
    landmark(label);
    return chosen;
}

bool icon_button(const char* id, Icon icon, std::string_view help) {
    const float side = ImGui::GetFrameHeight();
    const bool clicked = ImGui::Button(fmt::format("##{}", id).c_str(), {side, side});
    draw_icon(icon, 0.5f * (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()), em(0.3f),
              ImGui::GetColorU32(ImGuiCol_Text));
    tip(help);
    landmark(id);
    return clicked;
}

bool toggle_button(const char* label, bool on, std::string_view help) {
    ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(on ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                          ImGui::GetColorU32(on ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
    const bool clicked = ImGui::Button(label);
    ImGui::PopStyleColor(2);
    tip(help);
    landmark(label);
    return clicked;
}

bool primary_button(const char* label, float width) {
    ImGui::PushStyleColor(ImGuiCol_Button, IM_COL32(44, 116, 196, 255));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, IM_COL32(62, 138, 220, 255));
    const bool clicked = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(2);
    landmark(label);
    return clicked;
}

bool start_or_stop(Host& host, const std::string& work, const char* label) {
    if (!host.running(work)) return primary_button(label, -FLT_MIN);
    if (ImGui::Button("Stop", {-FLT_MIN, 0})) host.stop(work);
    landmark("Stop " + work);
    return false;
}

bool begin_dialog(const char* name) {
    if (!ImGui::IsPopupOpen(name)) ImGui::OpenPopup(name);
    ImGui::SetNextWindowPos(0.5f * ImGui::GetIO().DisplaySize, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(em(0.9f), em(0.7f)));
    const bool open = ImGui::BeginPopupModal(
        name, nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    return open;
}

void end_dialog(bool done) {
    if (done) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

void landmark(std::string_view name) {
    if (ImGui::GetIO().UserData == nullptr) return;
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax(), corner = ImGui::GetWindowPos();
    landmark(name, low, high);

    if (ImGui::GetScrollMaxY() > 0 && (low.y < corner.y || high.y > corner.y + ImGui::GetWindowHeight()))
        landmark(fmt::format("panel of {}", name), corner, corner + ImGui::GetWindowSize());
}

void landmark(std::string_view name, ImVec2 low, ImVec2 high) {
    if (auto* const marks = static_cast<Landmarks*>(ImGui::GetIO().UserData)) {
        (*marks)[std::string(name)] = {low.x, low.y, high.x, high.y};
    }
}

}  // namespace lucerna::ui
