#pragma once

namespace lucerna::ui {

/// In points of the screen.
inline constexpr float kFontSize = 15;

/// Owns the ImGui and ImPlot contexts, with the window's font and colours.
class Theme {
public:
    Theme();
    Theme(const Theme&) = delete;
    Theme& operator=(const Theme&) = delete;
    ~Theme();

    /// Between frames. 2 is for a screen at 200%.
    void set_scale(float scale);
    float scale() const { return scale_; }
    /// Between frames. It makes plots and tables dark on white, for print; controls are not meant to be seen so.
    void set_paper(bool paper);

private:
    void restyle() const;

    float scale_ = 0;
    bool paper_ = false;
};

}  // namespace lucerna::ui
