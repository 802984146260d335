// The part of the workbench that opens and writes files.
#include <algorithm>

#include "core/error.hpp"
#include "io/assets.hpp"
#include "io/output_guard.hpp"
#include "run/detector_file.hpp"
#include "ui/model/workbench.hpp"
#include "view/sample_export.hpp"
#include "view/stored_sample.hpp"

namespace lucerna::ui {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOpenJob = "Opening";
constexpr std::string_view kWriting = "Writing ";

/// Each file has a job of its own, since a job stops any other of its name.
std::string job_to_write(const fs::path& file) { return std::string(kWriting) + file.filename().native(); }

/// What the user has added to a view, and could not soon do again.
auto annotations_of(const ViewSettings& view) { return std::tie(view.rulers, view.labels, view.named); }

}  // namespace

void Workbench::adopt(const Opened& opened, const std::string& history) {
    stop_work();
    loaded_.reset();
    take_scene(opened.loaded);
    event_folder_ = opened.event ? opened.file : "";
    stored_ = opened.stored;
    replays_stored_ = true;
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
    const auto row = std::ranges::find(shown_.histories(), history, &HistoryCount::label);
    if (row == shown_.histories().end())
        return notify(fmt::format("No photon that is shown has the history {}", history), true);
    set_filter({.history = row->history.key});
    view.light.tracks = true;
}

bool Workbench::is_modified() const {
    return document.is_modified() || annotations_of(view) != annotations_of(view_in_file_);
}

void Workbench::guard_edits(std::function<void()> action) {
    for (const Jobs::Status& job : jobs_.status()) {
        if (job.name.starts_with(kWriting)) return notify(job.name + " has not ended. Wait for it, or stop it.", true);
    }
    if (is_modified() || !unsaved_result().empty()) {
        unless_unsaved = {std::move(action)};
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
    if (!is_modified()) return read_setup_again();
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

void Workbench::lay_event_over(const fs::path& folder) { take_stored(StoredChoice::first_of(folder), false); }

void Workbench::show_stored(std::optional<std::size_t> index) { take_stored({stored_.run, index}, replays_stored_); }

void Workbench::forget_stored() {
    event_folder_.clear();
    stored_ = {};
}

void Workbench::take_stored(StoredChoice stored, bool replays) {
    const bool browsing = stored.run == stored_.run;
    jobs_.start(kOpenJob, [this, stored = std::move(stored), replays, browsing, loaded = loaded_](Progress& progress) {
        std::string note;
        const auto sample = std::make_shared<const view::EventSample>(
            replays ? view::read_or_replay(stored.event(), *loaded->simulation, note, progress)
                    : view::read_sample(stored.event(), *loaded->simulation, note));
        return [this, stored, replays, browsing, loaded, sample, note] {
            const fs::path& folder = stored.run->sum().folder();
            if (loaded != loaded_)
                throw InputError("The detector changed while {} was read; try again", folder.native());
            runs.stop();
            runs.mode = RunController::Mode::once;
            if (!browsing) shown_ = {};
            shown_setup_.reset();
            event_folder_ = folder;
            stored_ = stored;
            replays_stored_ = replays;
            show(sample, true);
            if (!note.empty() && !browsing) notify(note, false);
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
    command_line_change_ = {};  // the file now has it
    if (services_.remember) services_.remember(file);
    notify("Saved " + file.native(), false);
}

void Workbench::write_results(const fs::path& folder) {
    Settings whole = setup();
    if (whole.geometry.empty()) throw InputError("There is no detector to run");
    whole.view = whole_view();
    start(job_to_write(folder), [this, folder, whole](Simulation& simulation, Progress& progress) {
        simulation.update(whole);
        const Summary summary = simulation.run({}, *open_writer(folder, {.overwrite = true}), progress);
        return [this, folder, summary] { notify_written("Wrote " + folder.native(), summary.warnings); };
    });
}

void Workbench::write_gdml(const fs::path& file) {
    if (setup().geometry.empty()) throw InputError("There is no detector to write");
    start(job_to_write(file), [this, file, setup = setup()](Simulation& simulation, Progress&) {
        simulation.update(setup);
        return [this, file, warnings = write_detector(setup, *simulation.scene(), file, true)] {
            notify_written("Wrote " + file.native(), warnings);
        };
    });
}

void Workbench::export_array(Array array, const fs::path& file) {
    const std::uint32_t events = shown_.sample() ? shown_.sample()->events : 1;
    const std::vector<Shard> parts = shown_.sample() ? shown_.sample()->parts_done : std::vector<Shard>();
    start(job_to_write(file), [this, array, file, events, parts, shown = shown_setup_.value_or(setup()),
                               stored = stored_](Simulation& simulation, Progress& progress) {
        check_output(file, OutputKind::table, true);  // the dialog has asked
        if (!stored.run) simulation.update(shown);
        const Exported done =
            !stored.run ? view::export_events(simulation, events, parts, array, file, progress)
                        : lucerna::export_array(stored.index ? stored.event() : StoredEvent(stored.run->sum().folder()),
                                                array, file, progress);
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
