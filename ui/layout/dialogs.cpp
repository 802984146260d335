#include "ui/layout/main_layout.hpp"

namespace lucerna::ui {
namespace {

namespace fs = std::filesystem;

bool cancelled() {
    ImGui::SameLine();
    const bool clicked = ImGui::Button("Cancel", {em(6), 0});
    landmark("Cancel");
    return clicked || ImGui::IsKeyPressed(ImGuiKey_Escape, false);
}

void draw_unsaved(Workbench& workbench, const std::function<void()>& save_result) {
    if (!workbench.unless_unsaved.action || !begin_dialog("unsaved")) return;
    const std::string result = workbench.unsaved_result();
    heading(result.empty() ? "The setup has changed" : "The " + result + " is not saved");
    text(result.empty() ? "Save it before going on? Otherwise the changes are lost."
         : workbench.unless_unsaved.drops_setup && workbench.is_modified()
             ? "Going on loses it, and the changes to the setup too."
             : "Going on loses it.");
    ImGui::Spacing();
    const bool save = primary_button("Save…", em(6));
    ImGui::SameLine();
    const bool discard = ImGui::Button("Discard", {em(6), 0});
    landmark("Discard");
    const bool done = cancelled() || save || discard;
    end_dialog(done);
    if (!done) return;
    const std::function<void()> action = std::exchange(workbench.unless_unsaved.action, nullptr);
    if (save && result.empty()) save_setup(workbench, false, action);
    if (save && !result.empty()) save_result();
    if (discard) action();
}

void draw_changed_on_disk(Workbench& workbench) {
    if (!begin_dialog("changed on disk")) return;
    heading(workbench.document.file().filename().native() + " has changed on disk");
    text("Saving would replace the edits that were made to the file.");
    ImGui::Spacing();
    const bool elsewhere = primary_button("Save as…", em(6));
    ImGui::SameLine();
    const bool read = toggle_button("Take the file's", false, "Read the file again, and drop the edits made here");
    ImGui::SameLine();
    const bool replace = toggle_button("Replace it", false, "Write the window's setup over the file");
    const bool done = cancelled() || elsewhere || read || replace;
    end_dialog(done);
    if (!done) return;
    const std::function<void()> save = std::exchange(workbench.unless_changed_on_disk, nullptr);
    if (elsewhere) save_setup(workbench, true);
    if (read) workbench.read_setup_again();
    if (replace) save();
}

}  // namespace

void MainLayout::draw_picture_dialog(Workbench& workbench) {
    if (!picture_) return;
    PictureRequest& request = *picture_;
    if (request.width == 0) request = {.width = 1920, .height = 1080, .panels = false, .white = workbench.view.white};
    ImGui::SetNextWindowSize({em(22), 0});
    if (!begin_dialog("picture")) return;
    heading("Picture or animation");
    count_field("Width", request.width, "pixels", "Of the picture, whatever the window's",
                {kMinPictureSide, kMaxPictureSide});
    count_field("Height", request.height, "pixels", "Text and lines grow with it", {kMinPictureSide, kMaxPictureSide});
    count_field("Frames", request.frames, "", "More than one makes a movie, with 30 to a second", {1, kMaxFrames});
    if (request.frames > 1) {
        choice_field("Moves", request.motion, {"Time", "Orbit", "Time and orbit"},
                     "Through the time slider's span, once round the detector, or both");
        choice_field("As", as_folder_, {"MP4", "Numbered PNG files"}, "An MP4 is made by the ffmpeg program");
    }
    flag_field("With panels", request.panels, "Otherwise only the picture of the tab in front, with its legends");
    flag_field("On white", request.white, "For print");
    ImGui::Spacing();
    const bool save = primary_button("Save…", em(6));
    const bool done = cancelled() || save;
    end_dialog(done);
    if (save) {
        const bool film = request.frames > 1, folder = film && as_folder_;
        workbench.choose_file({folder ? FileRequest::Kind::save_folder : FileRequest::Kind::save,
                               folder ? "A new folder for the frames"
                               : film ? "Save movie"
                                      : "Save picture",
                               {film ? ".mp4" : ".png"},
                               folder ? "frames"
                               : film ? "movie.mp4"
                                      : "picture.png",
                               [&workbench, request](const fs::path& file) {
                                   workbench.picture_request = request;
                                   workbench.picture_request->file = file;
                               }});
    }
    if (done) picture_.reset();
}

void MainLayout::draw_figure_dialog(Workbench& workbench) {
    ImGui::SetNextWindowSize({em(26), 0});
    if (!workbench.figure_request || !begin_dialog("figure")) return;
    FigureRequest& request = *workbench.figure_request;
    heading("Figure");
    text_field("Title", request.figure.title, "none", "Above the plot");
    const Limits sides{kMinPictureSide, kMaxPictureSide};
    count_field("Width", paper_.width, "pixels", "Or points, in a PDF", sides);
    count_field("Height", paper_.height, "pixels", "Text and lines grow with it", sides);
    flag_field("On white", paper_.white, "For print");
    ImGui::Spacing();
    const bool save = primary_button("Save…", em(6));
    const bool done = cancelled() || save;
    end_dialog(done);
    if (save) {
        workbench.choose_file({FileRequest::Kind::save,
                               "Save the figure; its ending gives the format",
                               {".png", ".svg", ".pdf"},
                               request.name + ".png",
                               [&workbench, figure = request.figure, paper = paper_](const fs::path& file) {
                                   lay_out(figure, paper.width, paper.height, paper.white).save(file);
                                   workbench.notify("Wrote " + file.native(), false);
                               }});
    }
    if (done) workbench.figure_request.reset();
}

void MainLayout::draw_dialogs(Workbench& workbench) {
    if (auto request = std::exchange(workbench.file_request, std::nullopt))
        file_dialog_.open(std::move(*request), workbench.document.file().parent_path());
    // One at a time, or each would close the other.
    if (file_dialog_.is_open()) return file_dialog_.draw();
    if (workbench.unless_unsaved.action) return draw_unsaved(workbench, [&] { unsaved_tab()->save(workbench); });
    if (workbench.unless_changed_on_disk) return draw_changed_on_disk(workbench);
    if (workbench.figure_request) return draw_figure_dialog(workbench);
    if (picture_) return draw_picture_dialog(workbench);
    if (shows_keys_) shows_keys_ = draw_keys_dialog();
}

void draw_message(Workbench& workbench) {
    if (!workbench.message) return;
    const Message message = *workbench.message;
    if (!message.failure && message.age.seconds() > 3 + 0.06 * double(message.text.size()))
        return workbench.message.reset();
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({display.x / 2, em(7.5f)}, ImGuiCond_Always, {0.5f, 0});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, message.failure ? IM_COL32(70, 34, 36, 248) : IM_COL32(33, 44, 60, 244));
    ImGui::PushStyleColor(ImGuiCol_Border, ImGui::GetColorU32(message.failure ? kFailure : kAccent, 0.7f));
    ImGui::Begin("message", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::AlignTextToFramePadding();
    wrapped(message.text, 0, min(em(37), 0.8f * display.x));
    ImGui::SameLine();
    ImGui::PushStyleColor(ImGuiCol_Button, 0);
    if (icon_button("dismiss", Icon::close, "")) workbench.message.reset();
    ImGui::PopStyleColor(1);
    ImGui::End();
    ImGui::PopStyleColor(2);
}

}  // namespace lucerna::ui
