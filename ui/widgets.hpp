// The window's common controls. Text given to them is shown as it is, never read as a format or an ImGui label.
#pragma once

#include <imgui.h>

#include <map>
#include <span>
#include <string_view>

#include "ui/quantities.hpp"
#include "ui/tabs/tab.hpp"

namespace lucerna::ui {

inline constexpr ImU32 kAccent = IM_COL32(86, 164, 240, 255), kMuted = IM_COL32(143, 153, 168, 255),
                       kWarning = IM_COL32(240, 184, 84, 255), kFailure = IM_COL32(244, 112, 104, 255),
                       kGood = IM_COL32(92, 204, 146, 255);

/// Every size is a multiple of the font's height, so that it follows the screen's scale.
inline float em(float count = 1) { return count * ImGui::GetFontSize(); }
inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(float s, ImVec2 a) { return {s * a.x, s * a.y}; }
inline ImVec4 as_vector(ImU32 colour) { return ImGui::ColorConvertU32ToFloat4(colour); }

/// While it lives, text is a little smaller: for plots, legends and notes.
class SmallType {
public:
    SmallType() { ImGui::PushFont(nullptr, 0.88f * ImGui::GetStyle().FontSizeBase); }
    SmallType(const SmallType&) = delete;
    SmallType& operator=(const SmallType&) = delete;
    ~SmallType() { ImGui::PopFont(); }
};

/// With colour 0, in the usual one.
void text(std::string_view words, ImU32 colour = 0);
/// With width 0, up to the edge of the window.
void wrapped(std::string_view words, ImU32 colour = 0, float width = 0);
/// Turns spaces into line ends, so that only a line of one word is too wide.
std::string break_lines(std::string_view words, float width, const std::function<float(std::string_view)>& width_of);
/// At the right of a table's cell.
void right_aligned(std::string_view words, ImU32 colour = 0);
void heading(std::string_view words);
/// A header that folds what follows. Returns whether it is open.
bool section(const char* title, bool open_at_first);
/// In the middle of what is left of the window, for a panel with nothing to show.
void placeholder(std::string_view words);
/// For the last item.
void tip(std::string_view words);
/// A line that can be chosen. Push an ID first.
bool choosable(std::string_view words, bool chosen, ImGuiSelectableFlags flags = 0);
/// Stays on the line if an item this wide fits there.
void same_line_if_room(float width);

/// Begins a line of a form. The next item fills the rest of it.
void form_label(std::string_view label, std::string_view help = {});
/// A line of a form that only tells.
void fact(std::string_view label, std::string_view value, std::string_view help = {});

struct Limits {
    double least = -1e30, most = 1e30;
    double step = 0;             ///< for each pixel dragged; 0 goes by the value
    const char* zero = nullptr;  ///< if 0 stands for something else: a word or two, shown in its place
};

// Lines of a form, which return whether the value changed. Drag a number, or click it and type.
bool number_field(const char* label, double& value, const char* unit, std::string_view help, Limits limits = {});
bool vector_field(const char* label, DVec3& value, std::string_view help, double step);
bool flag_field(const char* label, bool& value, std::string_view help);
/// The value changes when the edit ends.
bool text_field(const char* label, std::string& value, const char* hint, std::string_view help);
/// The same with no label, and the same for lists.
bool number_box(const char* id, double& value, const char* unit, Limits limits);
bool text_box(const char* id, std::string& value, const char* hint);
bool combo(const char* id, int& index, std::span<const std::string_view> words);
bool combo(const char* id, int& index, const std::vector<std::string>& names);
/// A list of names that can be searched, in which an empty one reads "none". Returns whether one was chosen.
bool name_combo(const char* id, std::string& value, const std::function<std::vector<std::string>()>& names);

template <class Whole>
bool count_field(const char* label, Whole& value, const char* unit, std::string_view help, Limits limits) {
    auto real = double(value);
    limits.step = max(0.2, 0.01 * real);
    if (!number_field(label, real, unit, help, limits)) return false;
    value = Whole(std::llround(real));
    return true;
}

/// For an enumeration, whose values the words follow.
template <class Choice>
bool choice_box(const char* id, Choice& value, std::initializer_list<std::string_view> words) {
    int index = int(value);
    const bool changed = combo(id, index, words);
    value = Choice(index);
    return changed;
}

template <class Choice>
bool choice_field(const char* label, Choice& value, std::initializer_list<std::string_view> words,
                  std::string_view help) {
    form_label(label, help);
    return choice_box(("##" + std::string(label)).c_str(), value, words);
}

bool menu_item(const char* label, const char* keys = nullptr, bool enabled = true, bool ticked = false);

enum class Icon { play, pause, rewind, close, eye, eye_shut, open, shut };
bool icon_button(const char* id, Icon icon, std::string_view help);
/// A button that stays lit while `on`.
bool toggle_button(const char* label, bool on, std::string_view help);
bool primary_button(const char* label, float width = 0);
/// The button that starts the work of that name, or stops it while it runs. Returns whether to start.
bool start_or_stop(Host& host, const std::string& work, const char* label);

/// A modal window in the middle, which stays open until end_dialog() is told that it is done.
bool begin_dialog(const char* name);
void end_dialog(bool done);

/// Where named controls were drawn in the last frame, for programs that drive the window.
using Landmarks = std::map<std::string, ImVec4>;
/// Names the last item, or a place, in the Landmarks that ImGuiIO::UserData points to, if any. An item that is
/// scrolled out of sight also gives "panel of NAME".
void landmark(std::string_view name);
void landmark(std::string_view name, ImVec2 low, ImVec2 high);

}  // namespace lucerna::ui
