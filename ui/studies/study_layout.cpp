#include "ui/studies/study_layout.hpp"

#include "ui/widgets.hpp"

namespace lucerna::ui {

void draw_study(const std::function<void()>& form, const std::function<void()>& results) {
    if (ImGui::BeginChild("form", {em(16), 0})) form();
    ImGui::EndChild();
    ImGui::SameLine();
    if (ImGui::BeginChild("results", {}, 0, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse))
        results();
    ImGui::EndChild();
}

bool start_or_stop(Host& host, const std::string& work, const char* label) {
    if (!host.running(work)) return primary_button(label, -FLT_MIN);
    if (ImGui::Button("Stop", {-FLT_MIN, 0})) host.stop(work);
    landmark("Stop " + work);
    return false;
}

}  // namespace lucerna::ui
