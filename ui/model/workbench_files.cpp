// The part of the workbench that opens and writes files.
#include <algorithm>

#include "core/text.hpp"
#include "io/assets.hpp"
#include "io/output_file.hpp"
#include "run/export.hpp"
#include "ui/model/workbench.hpp"

namespace lucerna::ui {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOpenJob = "Opening";

}  // namespace

void Workbench::adopt(const Opened& opened, const std::string& history) {
    stop_work();
    loaded_.reset();
    take_scene(opened.loaded);
    file_ = opened.file;
    event_folder_ = opened.event ? opened.file : "";
    view = loaded_->setup.view;
    edit(loaded_->setup);
    saved_ = setup_;
    undo_ = Undo(setup_);
    find_spots();
    current_source = 0;
    run_notes_.clear();
    message.reset();
    flight.reset();
    ++openings;

    wants_run_ = opened.kind == Opened::Kind::setup;

    if (opened.kind == Opened::Kind::map) map_file = opened.file;
    if (opened.event) {
        mode = Mode::once;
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
    if (is_modified()) {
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
                if (!is_example(file_) && services_.remember) services_.remember(file_);
            };
        });
    });
}

void Workbench::lay_event_over(const fs::path& folder) {
    jobs_.start(kOpenJob, [this, folder, loaded = loaded_](Progress&) {
        std::string note;
        const auto sample = std::make_shared<const view::EventSample>(read_sample(folder, *loaded, note));
        return [this, folder, loaded, sample, note] {
            if (loaded != loaded_)
                throw InputError("The detector changed while {} was read; try again", folder.native());
            stop(kRunJob);
            mode = Mode::once;
            wants_run_ = accumulating_ = false;
            run_notes_.clear();
            shown_ = {};
            shown_setup_.reset();
            event_folder_ = folder;
            show(sample, true);

            if (!note.empty()) notify(note, false);
        };
    });
}

fs::path Workbench::setup_file() const {
    return !is_example(file_) && lower_case(file_.extension().native()) == ".toml" ? file_ : fs::path();
}

Settings Workbench::whole_setup() const {
    Settings setup = setup_;
    setup.view = view;
    setup.view.time = clock.playing ? std::nullopt : std::optional<double>(clock.time);
    return setup;
}

void Workbench::save(const fs::path& file) {
    if (setup_.geometry.empty()) throw InputError("There is no setup to save: this event has no detector");
    const std::string toml = to_toml(whole_setup(), file.parent_path());
    // A setup that could not be opened again must not replace one that can.
    parse_setup(toml, file);
    write_text_file(file, toml);
    file_ = file;
    saved_ = setup_;
    if (services_.remember) services_.remember(file);
    notify("Saved " + file.native(), false);
}

void Workbench::write_results(const fs::path& folder) {
    if (setup_.geometry.empty()) throw InputError("There is no detector to run");
    start("Writing results",
          [this, folder, setup = whole_setup(), write = services_.write_results](Backend& backend, Progress& progress) {
              write(setup, backend, folder, progress);
              return [this, folder] { notify("Wrote " + folder.native(), false); };
          });
}

void Workbench::export_array(Array array, const fs::path& file) {
    // Arrays are not kept, but the same setup and seed give the same photons again.
    Settings setup = shown_setup_.value_or(setup_);
    setup.run.save = {array};
    setup.run.details = false;
    setup.events = 1;
    start("Exporting", [this, array, file, setup, stored = event_folder_, write = services_.write_results](
                           Backend& backend, Progress& progress) {
        const Draft scratch(file.native() + ".event");
        const fs::path folder = stored.empty() ? scratch.path() / "event" : stored;
        if (stored.empty()) write(setup, backend, folder, progress);
        const StoredEvent event(folder);
        std::uint64_t rows = 0;
        if (lower_case(file.extension().native()) == ".npy") {
            const StoredArray source = StoredEvent(event.events().front()).open(array);
            rows = source.rows();
            Draft copy(file);
            fs::copy_file(source.file(), copy.path());
            copy.commit();
        } else {
            rows = lucerna::export_array(event, array, file, progress).rows;
        }
        return [this, file, rows] { notify(fmt::format("Wrote {} rows to {}", rows, file.native()), false); };
    });
}

}  // namespace lucerna::ui
