// What the captions and the legends over a picture share.
#pragma once

#include "ui/render/viewport.hpp"

namespace lucerna::ui {

inline ImU32 ink(bool white) { return white ? IM_COL32(30, 34, 40, 255) : IM_COL32(214, 220, 230, 255); }
inline ImU32 card(bool white) { return white ? IM_COL32(255, 255, 255, 215) : IM_COL32(12, 15, 20, 190); }
inline float width_of(const std::string& words) { return ImGui::CalcTextSize(words.c_str()).x; }

inline void write(ImVec2 at, ImU32 colour, const std::string& words) {
    ImGui::GetWindowDrawList()->AddText({std::floor(at.x), std::floor(at.y)}, colour, words.c_str());
}

/// Keeps to the picture, and to small type.
class Annotating : SmallType {
public:
    explicit Annotating(const Area& area) { ImGui::PushClipRect(area.low, area.high(), true); }
    Annotating(const Annotating&) = delete;
    Annotating& operator=(const Annotating&) = delete;
    ~Annotating() { ImGui::PopClipRect(); }
};

}  // namespace lucerna::ui
