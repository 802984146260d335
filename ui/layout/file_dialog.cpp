#include "ui/layout/file_dialog.hpp"

#include <fmt/ranges.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "core/text.hpp"
#include "ui/model/recent.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

namespace fs = std::filesystem;
using Kind = FileRequest::Kind;

bool has_extension(const std::string& name, const std::vector<std::string>& extensions) {
    return extensions.empty() || std::ranges::any_of(extensions, [&](const std::string& ending) {
               return lower_case(name).ends_with(ending);
           });
}

bool exists(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool is_event(const fs::path& folder) {
    return std::ranges::any_of(std::array{"summary.json", "NPFold_index.txt", "photon.npy", "hit.npy"},
                               [&](const char* name) { return ui::exists(folder / name); });
}

}  // namespace

void FileDialog::open(FileRequest request, const fs::path& folder) {
    request_ = std::move(request);
    name_ = request_->name;
    std::error_code ignored;
    enter(is_folder(folder_) ? folder_ : is_folder(folder) ? folder : fs::current_path(ignored));
}

bool FileDialog::saves() const { return request_->kind == Kind::save || request_->kind == Kind::save_folder; }

void FileDialog::enter(const fs::path& folder) {
    folder_ = fs::path(folder).lexically_normal();
    if (!folder_.has_filename()) folder_ = folder_.parent_path();
    entries_.clear();
    to_replace_.clear();
    focus_ = true;
    std::error_code failure;
    for (fs::directory_iterator entry(folder_, failure), end; !failure && entry != end; entry.increment(failure)) {
        const std::string name = entry->path().filename();
        const bool folder_entry = is_folder(entry->path());
        const bool wants_files = request_->kind == Kind::open || request_->kind == Kind::save;
        if (name.starts_with('.') || (!folder_entry && !(wants_files && has_extension(name, request_->extensions))))
            continue;
        entries_.push_back({name, folder_entry, folder_entry && is_event(entry->path())});
    }
    problem_ = failure ? "This folder cannot be read: " + failure.message() : "";
    std::ranges::sort(entries_, {},
                      [](const Entry& entry) { return std::pair(!entry.is_folder, lower_case(entry.name)); });
    if (folder_.has_relative_path()) entries_.insert(entries_.begin(), {"..", true, false});
}

std::optional<fs::path> FileDialog::accept() {
    const std::string typed(trim(name_));
    if (typed.empty() && request_->kind != Kind::open_folder) return std::nullopt;
    fs::path path =
        (typed == "~" || typed.starts_with("~/") ? home_folder() / typed.substr(min<std::size_t>(2, typed.size()))
                                                 : folder_ / typed)
            .lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    const bool takes_events =
        request_->kind != Kind::save && (request_->kind != Kind::open || has_extension(".toml", request_->extensions));
    const bool takes_folder =
        (takes_events && is_event(path)) || (request_->kind == Kind::open_folder && typed.empty());
    if (is_folder(path) && !takes_folder) {
        name_ = request_->name;
        enter(path);
        return std::nullopt;
    }
    focus_ = true;
    if (request_->kind == Kind::save && !has_extension(path, request_->extensions)) {
        // A name such as "scale_0.5" has no ending, but "plot.jpg" asks for a format.
        const std::string ending = path.extension();
        if (ending.size() > 1 && ending.size() <= 5 && std::isalpha(static_cast<unsigned char>(ending[1])) != 0) {
            problem_ = fmt::format("This is saved as {}, not as {}", fmt::join(request_->extensions, " or "), ending);
            return std::nullopt;
        }
        path += request_->extensions.front();
    }
    if (!saves() && !ui::exists(path)) {
        problem_ = "There is no " + path.native();
        return std::nullopt;
    }
    if (saves() && ui::exists(path) && std::exchange(to_replace_, path) != path) {
        problem_ = path.filename().native() + " is already there. Replace it?";
        return std::nullopt;
    }
    return path;
}

std::optional<fs::path> FileDialog::draw_entries() {
    bool twice = false;
    ImGui::PushStyleColor(ImGuiCol_ChildBg, ImGui::GetColorU32(ImGuiCol_WindowBg));
    ImGui::BeginChild("entries", {0, -2 * ImGui::GetFrameHeightWithSpacing()}, ImGuiChildFlags_AlwaysUseWindowPadding);
    ImGui::PopStyleColor();
    ImGuiListClipper clipper;
    clipper.Begin(int(entries_.size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const Entry& entry = entries_[i];
            ImGui::PushID(i);
            ImGui::PushStyleColor(ImGuiCol_Text, entry.is_folder ? kAccent : ImGui::GetColorU32(ImGuiCol_Text));
            if (choosable(entry.name + (entry.is_event    ? "/   (event)"
                                        : entry.is_folder ? "/"
                                                          : ""),
                          entry.name == name_,
                          ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups)) {
                name_ = entry.name;
                twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
            }
            ImGui::PopStyleColor();
            ImGui::PopID();
        }
    }
    ImGui::EndChild();
    return twice ? accept() : std::nullopt;
}

std::optional<fs::path> FileDialog::draw_contents() {
    heading(request_->title);
    if (ImGui::Button("Home")) enter(home_folder());
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    text(folder_.native(), kMuted);
    std::optional<fs::path> chosen = draw_entries();

    if (std::exchange(focus_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-FLT_MIN);
    const bool entered =
        ImGui::InputTextWithHint("##name", "A name, or a whole path", &name_,
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    if (ImGui::IsItemActive()) landmark("file name");
    if (ImGui::IsItemEdited() && !entered) {
        to_replace_.clear();
        problem_.clear();
    }
    if (primary_button(!to_replace_.empty() ? "Replace" : saves() ? "Save" : "Open", em(6)) || entered)
        chosen = accept();
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {em(6), 0}) || ImGui::IsKeyPressed(ImGuiKey_Escape, false)) request_.reset();
    ImGui::SameLine();
    std::string kinds;
    for (std::size_t i = 0; request_ && i < request_->extensions.size(); ++i) kinds += request_->extensions[i] + "  ";
    text(problem_.empty() ? kinds : problem_, problem_.empty() ? kMuted : kWarning);
    return chosen;
}

void FileDialog::draw() {
    if (!request_) return;
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowSize({min(em(42), 0.94f * display.x), min(em(29), 0.94f * display.y)});
    if (!begin_dialog("file dialog")) return;
    const std::optional<fs::path> chosen = draw_contents();
    const std::optional<FileRequest> request = chosen ? std::exchange(request_, std::nullopt) : std::nullopt;
    end_dialog(!request_);
    if (request) request->chosen(*chosen);
}

}  // namespace lucerna::ui
