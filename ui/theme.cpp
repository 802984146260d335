#include "ui/theme.hpp"

#include <implot.h>

#include <utility>

#include "io/assets.hpp"
#include "ui/widgets.hpp"
#include "view/palette.hpp"

namespace lucerna::ui {
namespace {

ImVec4 hex(std::uint32_t code, float alpha = 1) {
    const Vec3 colour = view::rgb(code);
    return {colour.x, colour.y, colour.z, alpha};
}

void set_colours(ImGuiStyle& style) {
    const auto set = [&](ImVec4 colour, std::initializer_list<ImGuiCol> uses) {
        for (const ImGuiCol use : uses) style.Colors[use] = colour;
    };
    set(hex(0xdde2ea), {ImGuiCol_Text});
    set(as_vector(kMuted), {ImGuiCol_TextDisabled});
    set(hex(0x0f1217), {ImGuiCol_WindowBg, ImGuiCol_MenuBarBg});
    set(hex(0x212731), {ImGuiCol_PopupBg, ImGuiCol_TableHeaderBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    set(hex(0, 0), {ImGuiCol_ChildBg, ImGuiCol_Tab, ImGuiCol_TabDimmed, ImGuiCol_ScrollbarBg, ImGuiCol_ResizeGrip});
    set(hex(0x343c49), {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderStrong, ImGuiCol_TableBorderLight});
    set(hex(0x2b323e), {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TabSelected, ImGuiCol_TabDimmedSelected});
    set(hex(0x394252), {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_TabHovered,
                        ImGuiCol_ScrollbarGrab});
    set(hex(0x2b5c92), {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg});
    set(hex(0x56a4f0, 0.3f), {ImGuiCol_Header});
    set(hex(0x8fb4de, 0.18f), {ImGuiCol_HeaderHovered});
    set(as_vector(kAccent),
        {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_TabSelectedOverline,
         ImGuiCol_TabDimmedSelectedOverline, ImGuiCol_TextLink, ImGuiCol_SeparatorActive});
    set(hex(0x2c74c4), {ImGuiCol_PlotHistogram});
    set(hex(0xffffff, 0.025f), {ImGuiCol_TableRowBgAlt});
    set(hex(0, 0.55f), {ImGuiCol_ModalWindowDimBg});
}

ImGuiStyle base_style() {
    ImGuiStyle style;
    set_colours(style);
    style.WindowPadding = {8, 7};
    style.FramePadding = {7, 3};
    style.ItemSpacing = {6, 5};
    style.CellPadding = {5, 2};
    style.IndentSpacing = 14;
    style.ScrollbarSize = 11;
    style.GrabMinSize = 9;
    style.FrameRounding = style.GrabRounding = style.TabRounding = 4;
    style.WindowRounding = style.ChildRounding = style.PopupRounding = 6;
    style.TabBarOverlineSize = 2;
    style.DisabledAlpha = 0.45f;
    style.HoverFlagsForTooltipMouse =
        ImGuiHoveredFlags_Stationary | ImGuiHoveredFlags_DelayNormal | ImGuiHoveredFlags_AllowWhenDisabled;
    style.FontSizeBase = kFontSize;
    return style;
}

void style_plots(float scale) {
    ImPlotStyle& style = ImPlot::GetStyle();
    style.Colors[ImPlotCol_FrameBg] = hex(0x191e26);
    style.Colors[ImPlotCol_PlotBg] = hex(0x12161c);
    style.Colors[ImPlotCol_PlotBorder] = hex(0x2b323e);
    style.Colors[ImPlotCol_AxisText] = hex(0xa9b2c0);
    style.Colors[ImPlotCol_AxisGrid] = hex(0xffffff, 0.1f);
    style.Colors[ImPlotCol_LegendBg] = hex(0x12161c, 0.8f);
    style.Colors[ImPlotCol_LegendBorder] = hex(0, 0);
    style.PlotPadding = scale * ImVec2(4, 4);
    style.LabelPadding = scale * ImVec2(4, 2);
    style.LegendPadding = scale * ImVec2(6, 6);
    style.LegendInnerPadding = scale * ImVec2(4, 3);
    style.MajorTickLen = scale * ImVec2(6, 6);
    style.MinorTickLen = scale * ImVec2(3, 3);
    style.PlotMinSize = {1, 1};
    style.LineWeight = 1.5f * scale;
    style.MarkerSize = 3 * scale;
    style.ErrorBarWeight = scale;
}

void put_on_paper(ImGuiStyle& style, ImPlotStyle& plots) {
    const ImVec4 paper = hex(0xffffff), ink = hex(0x20242a);
    style.Colors[ImGuiCol_Text] = plots.Colors[ImPlotCol_AxisText] = plots.Colors[ImPlotCol_PlotBorder] = ink;
    style.Colors[ImGuiCol_WindowBg] = plots.Colors[ImPlotCol_FrameBg] = plots.Colors[ImPlotCol_PlotBg] = paper;
    style.Colors[ImGuiCol_TableHeaderBg] = style.Colors[ImGuiCol_TabSelected] = hex(0xe6e8eb);
    plots.Colors[ImPlotCol_AxisGrid] = hex(0, 0.25f);
    plots.Colors[ImPlotCol_LegendBg] = hex(0xffffff, 0.8f);
}

}  // namespace

Theme::Theme() {
    ImGui::CreateContext();
    ImPlot::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigDragClickToInputText = true;
    io.ConfigInputTextCursorBlink = false;  // it would need frames while idle
    const std::string_view font = asset("font.ttf");
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.RasterizerMultiply = 1.15f;
    io.Fonts->AddFontFromMemoryTTF(const_cast<char*>(font.data()), int(font.size()), kFontSize, &config);

    std::vector<ImU32> colours;
    for (std::uint32_t i = 0; i < view::kCategories; ++i)
        colours.push_back(view::pack_colour(view::category_colour(i)));
    ImPlot::GetStyle().Colormap = ImPlot::AddColormap("Lucerna", colours.data(), int(colours.size()));
    set_scale(1);
}

Theme::~Theme() {
    ImPlot::DestroyContext();
    ImGui::DestroyContext();
}

void Theme::set_scale(float scale) {
    if (scale == scale_) return;
    scale_ = scale;
    restyle();
}

void Theme::set_paper(bool paper) {
    if (std::exchange(paper_, paper) != paper) restyle();
}

void Theme::restyle() const {
    ImGuiStyle& style = ImGui::GetStyle() = base_style();
    style.ScaleAllSizes(scale_);
    style.FontScaleDpi = scale_;
    style_plots(scale_);
    if (paper_) put_on_paper(style, ImPlot::GetStyle());
}

}  // namespace lucerna::ui
