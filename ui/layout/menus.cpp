// The menu bar, with the controls of a run.
#include <fmt/format.h>

#include "io/assets.hpp"
#include "ui/layout/main_layout.hpp"
#include "ui/model/recent.hpp"

namespace lucerna::ui {
namespace {

namespace fs = std::filesystem;
using Kind = FileRequest::Kind;

bool menu(const char* label, bool enabled = true) {
    const ImVec2 low = ImGui::GetCursorScreenPos();
    landmark(label, low, low + ImGui::CalcTextSize(label) + ImVec2(0, em(0.3f)));
    return ImGui::BeginMenu(label, enabled);
}

/// An item that shows a file's name, whatever is in it.
bool file_item(int index, const std::string& name) {
    ImGui::PushID(index);
    const bool chosen = choosable(name, false);
    landmark(name);
    ImGui::SameLine(em(0.1f));
    ImGui::Dummy({ImGui::CalcTextSize(name.c_str()).x + em(0.5f), 0});
    ImGui::PopID();
    return chosen;
}

void draw_examples(Workbench& workbench) {
    constexpr std::string_view kFolder = "assets/examples/";
    for (int index = 0; const Asset& asset : assets()) {
        if (!asset.name.starts_with(kFolder) || !asset.name.ends_with(".toml")) continue;
        const std::string name(asset.name.substr(kFolder.size()));
        if (name.find('/') != std::string::npos) continue;
        const std::string_view first_line = asset.bytes.substr(0, asset.bytes.find('\n'));
        if (file_item(index++, fs::path(name).stem())) workbench.open(std::string(kExamplePrefix) + name, "");
        if (first_line.starts_with("# ")) {
            ImGui::SameLine(em(9));
            text(first_line.substr(2), kMuted);
        }
    }
}

void draw_array_menu(Workbench& workbench) {
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        const std::string name(name_of(Array(i)));
        if (!menu_item(name.c_str())) continue;
        workbench.choose_file({Kind::save,
                               "Export " + name,
                               {".csv", ".npy", ".h5", ".txt"},
                               name + ".csv",
                               [&workbench, i](const fs::path& file) { workbench.export_array(Array(i), file); }});
    }
}

void draw_edit_menu(Workbench& workbench) {
    if (menu_item("Undo", "Ctrl+Z", workbench.document.history().can_undo())) workbench.undo();
    if (menu_item("Redo", "Ctrl+Y", workbench.document.history().can_redo())) workbench.redo();
    ImGui::Separator();
    if (menu_item("Pin the result", "P", workbench.tallies() != nullptr)) workbench.pin();
    if (menu_item("Take off all filters", "Esc", workbench.shown().is_filtered())) workbench.set_filter({});
}

std::string photon_count_text(const view::EventSample& sample) {
    const std::string done = rounded(double(sample.result.tallies.photons));
    return sample.parts_done.empty() ? done + " photons"
                                     : fmt::format("{} of {} photons", done, rounded(double(sample.input->count())));
}

void draw_run_controls(Workbench& workbench) {
    const std::vector<Jobs::Status> work = workbench.work();
    ImGui::SetCursorPos(ImGui::GetCursorPos() + ImVec2(em(0.8f), 0));
    if (primary_button("Run", em(4.2f))) workbench.runs.request();
    tip("Run the setup's first event (F5)");
    ImGui::BeginDisabled(work.empty());
    if (toggle_button("Stop", false, "Stop all work, and keep what has been done (Shift+F5)")) workbench.stop_work();
    ImGui::EndDisabled();
    ImGui::BeginDisabled(workbench.tallies() == nullptr);
    if (toggle_button("Pin", false, "Keep this result, and hold the next ones against it (P)")) workbench.pin();
    ImGui::EndDisabled();
    ImGui::SetNextItemWidth(em(7.2f));
    landmark("mode", ImGui::GetCursorScreenPos(), ImGui::GetCursorScreenPos() + ImVec2(em(7), em()));
    if (choice_box("##mode", workbench.runs.mode, {"Once", "Live", "Accumulate"}) &&
        workbench.runs.mode == RunController::Mode::accumulate)
        workbench.runs.request();
    tip("Live runs again whenever the setup changes. Accumulate adds event after event until you stop it.");

    if (!work.empty()) {
        const Jobs::Status& job = work.front();
        ImGui::ProgressBar(job.fraction > 0 ? float(job.fraction) : -float(job.seconds) / 2,
                           {em(7), ImGui::GetFrameHeight()}, "");
        std::string status = job.name;
        if (const auto& sample = workbench.shown().sample();
            job.name == kRunJob && sample && !sample->parts_done.empty())
            status += ": " + photon_count_text(*sample);
        if (job.fraction > 0 && job.seconds > 1)
            status += ", " + duration_text(job.seconds * (1 / job.fraction - 1)) + " left";
        text(status + (work.size() > 1 ? fmt::format(", and {} more", work.size() - 1) : "…"), kMuted);
    } else if (const Tallies* const tallies = workbench.tallies()) {
        text(fmt::format("{}, {} hits", photon_count_text(*workbench.shown().sample()), rounded(double(tallies->hits))),
             kMuted);
    }
}

/// A button that counts the warnings, and lists them when it is pressed.
void draw_warnings(const Workbench& workbench) {
    const std::vector<std::string> warnings = workbench.warnings();
    if (warnings.empty()) return;
    ImGui::PushStyleColor(ImGuiCol_Text, kWarning);
    if (ImGui::Button(fmt::format("{} warning{}###warnings", warnings.size(), warnings.size() > 1 ? "s" : "").c_str()))
        ImGui::OpenPopup("warnings");
    landmark("warnings");
    ImGui::PopStyleColor();
    if (!ImGui::BeginPopup("warnings")) return;
    for (const std::string& warning : warnings) {
        wrapped(warning, 0, em(34));
        if (&warning != &warnings.back()) ImGui::Separator();
    }
    ImGui::EndPopup();
}

void draw_device(const Workbench& workbench, const SharedBuffers& shared) {
    const Backend& backend = *workbench.loaded().backend;
    std::string status = backend.is_cuda() ? fmt::format("CUDA, {}", shared.route()) : backend.device();
    if (const auto& sample = workbench.shown().sample(); sample && sample->result.transport_seconds > 0) {
        status += fmt::format("  ·  {} photons/s",
                              rounded(double(sample->result.tallies.photons) / sample->result.transport_seconds));
    }
    const float start = ImGui::GetWindowWidth() - ImGui::CalcTextSize(status.c_str()).x - em(0.8f);
    if (start < ImGui::GetCursorPosX()) return;
    ImGui::SetCursorPosX(start);
    text(status, kMuted);
    if (!ImGui::IsItemHovered()) return;
    const std::string& fallback = workbench.loaded().simulation->fallback_reason();
    if (!fallback.empty()) return tip("Using the CPU: " + fallback);
    tip(backend.is_cuda() && !shared.excuse().empty() ? shared.excuse() : backend.device());
}

}  // namespace

void ask_to_open(Workbench& workbench) {
    workbench.choose_file({Kind::open,
                           "Open a detector, a setup, an event folder or a light map",
                           {".gdml", ".gdml.gz", ".toml", ".h5", ".hdf5"},
                           "",
                           [&workbench](const fs::path& file) { workbench.open(file, ""); }});
}

void save_setup(Workbench& workbench, bool elsewhere, const std::function<void()>& then) {
    const auto save = [&workbench, then](const fs::path& file) {
        workbench.save(file);
        if (then) then();
    };
    if (const fs::path own = workbench.document.setup_file(); !elsewhere && !own.empty()) {
        if (!workbench.document.differs_on_disk()) return save(own);
        workbench.unless_changed_on_disk = [save, own] { save(own); };
        return;
    }
    std::string name = workbench.document.file().filename();
    if (is_example(name)) name.erase(0, kExamplePrefix.size());
    workbench.choose_file({Kind::save, "Save the setup", {".toml"}, name.substr(0, name.find('.', 1)) + ".toml", save});
}

void MainLayout::draw_file_menu(Workbench& workbench) {
    if (menu_item("Open…", "Ctrl+O")) ask_to_open(workbench);
    if (menu("Recent")) {
        const std::vector<fs::path> files = recent_files();
        for (int i = 0; i < int(files.size()); ++i) {
            if (file_item(i, files[i])) workbench.open(files[i], "");
        }
        if (files.empty()) text("Nothing yet", kMuted);
        ImGui::EndMenu();
    }
    if (menu("Examples")) {
        draw_examples(workbench);
        ImGui::EndMenu();
    }
    if (menu_item("Lay event over detector…")) {
        workbench.choose_file({Kind::open_folder,
                               "Choose an event folder, Lucerna's or Opticks'",
                               {},
                               "",
                               [&workbench](const fs::path& folder) { workbench.lay_event_over(folder); }});
    }
    if (menu_item("Reload geometry", "Ctrl+R")) workbench.reload();
    if (menu_item("Reload when it changes", nullptr, true, workbench.follow_file))
        workbench.follow_file = !workbench.follow_file;
    ImGui::Separator();
    if (menu_item("Save setup", "Ctrl+S")) save_setup(workbench, false);
    if (menu_item("Save setup as…", "Ctrl+Shift+S")) save_setup(workbench, true);
    if (menu_item("Write results…")) {
        workbench.choose_file({Kind::save_folder,
                               "Run the setup into an event folder",
                               {},
                               "results",
                               [&workbench](const fs::path& folder) { workbench.write_results(folder); }});
    }
    if (menu_item("Write the detector as GDML…")) {
        workbench.choose_file({Kind::save,
                               "Write the detector, with its changes, for Geant4",
                               {".gdml"},
                               "changed.gdml",
                               [&workbench](const fs::path& file) { workbench.write_gdml(file); }});
    }
    if (menu("Export array")) {
        draw_array_menu(workbench);
        ImGui::EndMenu();
    }
    if (menu_item("Picture or animation…", "Ctrl+P")) picture_.emplace();
    ImGui::Separator();
    if (menu_item("Quit", "Ctrl+Q")) ask_to_quit(workbench);
}

void MainLayout::draw_view_menu(Workbench& workbench) {
    ViewSettings& settings = workbench.view;
    if (menu_item("Fit the detector", "F")) scene_.fit(workbench);
    if (menu_item("From within", "I")) SceneTab::look_from_within(workbench);
    if (menu_item("Orthographic", "O", true, settings.camera.orthographic))
        settings.camera.orthographic = !settings.camera.orthographic;
    if (menu_item("White background", nullptr, true, settings.white)) settings.white = !settings.white;
    ImGui::Separator();
    ImGui::MenuItem("Setup panels", nullptr, &tiles_.show_left);
    ImGui::MenuItem("Inspector", nullptr, &tiles_.show_right);
    ImGui::MenuItem("Statistics", nullptr, &tiles_.show_bottom);
    if (menu_item("Reset the layout")) tiles_ = {.size_steps = tiles_.size_steps};
    ImGui::Separator();
    if (menu_item("Larger", "Ctrl++")) magnify(1);
    if (menu_item("Smaller", "Ctrl+−")) magnify(-1);
}

void MainLayout::draw_menu_bar(Workbench& workbench) {
    if (!ImGui::BeginMenuBar()) return;
    ImGui::SetCursorPosY(std::round(em(0.33f)));
    const std::pair<const char*, std::function<void()>> menus[] = {
        {"File", [&] { draw_file_menu(workbench); }},
        {"Edit", [&] { draw_edit_menu(workbench); }},
        {"View", [&] { draw_view_menu(workbench); }},
        {"Help", [&] {
             shows_keys_ = menu_item("Mouse and keys", "F1") || shows_keys_;
             text("Lucerna " LUCERNA_VERSION, kMuted);
         }}};
    for (const auto& [label, contents] : menus) {
        if (!menu(label)) continue;
        guarded(workbench, contents);
        ImGui::EndMenu();
    }
    draw_run_controls(workbench);
    draw_warnings(workbench);
    draw_device(workbench, viewport_.shared_buffers());
    ImGui::EndMenuBar();
}

}  // namespace lucerna::ui
