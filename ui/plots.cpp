#include "ui/plots.hpp"

#include "io/output_file.hpp"

namespace lucerna::ui {

std::string plot_label(std::string words) {
    for (std::size_t at = 0; (at = words.find("##", at)) != std::string::npos;) words.insert(++at, " ");
    return words;
}

void save_csv(Host& host, const std::string& name, std::string csv) {
    host.choose_file({FileRequest::Kind::save,
                      "Save data",
                      {".csv"},
                      name + ".csv",
                      [&host, csv = std::move(csv)](const std::filesystem::path& file) {
                          write_text_file(file, csv);
                          host.notify("Wrote " + file.native(), false);
                      }});
}

void plot_export(Host& host, const std::string& name, const std::function<std::string()>& csv,
                 const std::function<Figure()>& figure) {
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax(), resume = ImGui::GetCursorScreenPos();
    ImGui::PushID(name.c_str());
    landmark(name, low, high);
    if (ImGui::IsMouseHoveringRect(low, high) &&
        ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows | ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) {
        // In a window of its own, so that it lies above the plot and takes the click.
        ImGui::SetCursorScreenPos({high.x - em(3.6f), low.y + em(0.2f)});
        ImGui::BeginChild("corner", {em(3.2f), em(1.1f)}, 0,
                          ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar);
        const bool clicked = ImGui::SmallButton("Save");
        landmark("save plot");
        ImGui::EndChild();
        if (clicked) ImGui::OpenPopup("save");
        ImGui::SetCursorScreenPos(resume - ImVec2(0, ImGui::GetStyle().ItemSpacing.y));
        ImGui::Dummy({});
    }
    if (ImGui::BeginPopup("save")) {
        if (ImGui::MenuItem("Data as CSV…")) save_csv(host, name, csv());
        landmark("as csv");
        if (ImGui::MenuItem("Figure as PNG, SVG or PDF…")) host.save_figure(figure(), name);
        landmark("as figure");
        ImGui::EndPopup();
    }
    ImGui::PopID();
}

}  // namespace lucerna::ui
