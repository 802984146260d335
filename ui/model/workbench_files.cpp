// The part of the workbench that opens and writes files.
#include <algorithm>

#include "core/error.hpp"
#include "io/assets.hpp"
#include "io/output_guard.hpp"
#include "ui/model/workbench.hpp"
#include "view/sample_export.hpp"
#include "view/stored_sample.hpp"

namespace lucerna::ui {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOpenJob = "Opening";

}  // namespace

void Workbench::adopt(const Opened& opened, const std::string& history) {
    stop_work();
    loaded_.reset();
    take_scene(opened.loaded);
    event_folder_ = opened.event ? opened.file : "";
    view = loaded_->setup().view;
    document = Document(loaded_->setup(), opened.file, opened.text);
    command_line_change_ = opened.change;
    view_in_file_ = view;
    find_spots();
    current_source = 0;

    message.reset();
    flight.reset();
    ++openings_;

    if (opened.kind == Opened::Kind::setup) runs.request();

    if (opened.kind == Opened::Kind::map) map_file = opened.file;
    if (opened.event) {
        runs.mode = RunController::Mode::once;
        show(opened.event, true);
    }
    if (!opened.note.empty()) notify(opened.note, false);
    if (history.empty()) return;
    wanted_tab = TabId::scene;
    const auto row = std::ranges::find(shown_.histories(), history, &HistoryRow::label);
    if (row == shown_.histories().end())
        return notify(fmt::format("No photon that is shown has the history {}", history), true);
    set_filter({.history = row->history.key});
    view.light.tracks = true;
}

void Workbench::guard_edits(std::function<void()> action) {
    if (document.is_modified() || !unsaved_result().empty()) {
        unless_unsaved = std::move(action);
    } else {
        action();
    }
}

void Workbench::open(const fs::path& file, const std::string& history) {
    guard_edits([this, file, history] {
        jobs_.start(kOpenJob, [this, file, history, earlier = loaded_](Progress&) {
            return [this, history, opened = open_file(file, earlier.get(), {})] {
                adopt(opened, history);
                if (!is_example(opened.file) && services_.remember) services_.remember(opened.file);
            };
        });
    });
}

void Workbench::watch_setup_file() {
    if (document.setup_file().empty()) return;
    // An editor may still be writing, so a time must be seen twice.
    const auto time = written_at(document.setup_file());
    if (std::exchange(seen_setup_time_, time) != time || std::exchange(checked_setup_time_, time) == time) return;
    if (!document.differs_on_disk()) return;
    if (!document.is_modified()) return read_setup_again();
    notify(document.file().filename().native() + " has changed on disk, and here too. Saving will ask which to keep.",
           true);
}

void Workbench::read_setup_again() {
    jobs_.start(kOpenJob, [this, file = document.file(), earlier = loaded_, change = command_line_change_](Progress&) {
        return [this, opened = open_file(file, earlier.get(), change)] {
            take_scene(opened.loaded);
            // The camera stays where the user has put it, unless it was the view that was edited.
            const ViewSettings& in_file = loaded_->setup().view;
            if (std::exchange(view_in_file_, in_file) != in_file) view = in_file;
            document = Document(loaded_->setup(), opened.file, opened.text);
            runs.request();
            notify("Read " + opened.file.filename().native() + " again", false);
        };
    });
}

void Workbench::lay_event_over(const fs::path& folder) {
    jobs_.start(kOpenJob, [this, folder, loaded = loaded_](Progress&) {
        std::string note;
        const auto sample =
            std::make_shared<const view::EventSample>(view::read_sample(folder, *loaded->simulation, note));
        return [this, folder, loaded, sample, note] {
            if (loaded != loaded_)
                throw InputError("The detector changed while {} was read; try again", folder.native());
            runs.stop();
            runs.mode = RunController::Mode::once;

            shown_ = {};
            shown_setup_.reset();
            event_folder_ = folder;
            show(sample, true);

            if (!note.empty()) notify(note, false);
        };
    });
}

ViewSettings Workbench::whole_view() const {
    ViewSettings whole = view;
    whole.time = clock.playing ? std::nullopt : std::optional<double>(clock.time);
    return whole;
}

void Workbench::save(const fs::path& file) {
    document.save(file, whole_view());
    view_in_file_ = whole_view();
    if (services_.remember) services_.remember(file);
    notify("Saved " + file.native(), false);
}

void Workbench::write_results(const fs::path& folder) {
    Settings whole = setup();
    if (whole.geometry.empty()) throw InputError("There is no detector to run");
    whole.view = whole_view();
    start("Writing results", [this, folder, whole](Simulation& simulation, Progress& progress) {
        simulation.update(whole);
        const Summary summary = simulation.run({}, *open_writer(folder, {.overwrite = true}), progress);
        return [this, folder, summary] { notify_written("Wrote " + folder.native(), summary.warnings); };
    });
}

void Workbench::export_array(Array array, const fs::path& file) {
    const std::uint32_t events = shown_.sample() ? shown_.sample()->events : 1;
    const std::vector<Shard> parts = shown_.sample() ? shown_.sample()->parts_done : std::vector<Shard>();
    start("Exporting", [this, array, file, events, parts, shown = shown_setup_.value_or(setup()),
                        stored = event_folder_](Simulation& simulation, Progress& progress) {
        check_output(file, OutputKind::table, true);  // the dialog has asked
        if (stored.empty()) simulation.update(shown);
        const Exported done = stored.empty() ? view::export_events(simulation, events, parts, array, file, progress)
                                             : lucerna::export_array(view::shown_event(stored), array, file, progress);
        return [this, file, done] {
            notify_written(fmt::format("Wrote {} rows to {}", done.rows, file.native()), done.warnings);
        };
    });
}

void Workbench::notify_written(std::string text, const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) text += ". But " + warning;
    notify(std::move(text), false);
}

}  // namespace lucerna::ui
