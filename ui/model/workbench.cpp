#include "ui/model/workbench.hpp"

#include "io/assets.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kBuildJob = "Applying the setup";

}  // namespace

Workbench::Workbench(Opened opened, Services services) : services_(std::move(services)), jobs_(services_.wake) {
    const Opened first = std::move(opened);  // taken from the callers, who would keep it alive as long as the window
    adopt(first, "");
}

void Workbench::update(double seconds, bool editing) {
    jobs_.poll([this](const std::exception_ptr& failure) { fail(failure); });
    if (shown_.sample()) clock.advance(seconds);
    if (!editing) undo_.record(setup_);
    watch_file();

    const bool live = mode == Mode::live, served = loaded_->serves(setup_);
    if (served) attempted_.reset();
    if (!served && (!editing || live) && (attempted_ != setup_ || wants_run_) && !running(kBuildJob)) rebuild(false);
    find_spots();

    // A live run that is nearly new is left to end, or a drag would never show a result.
    constexpr double kPatienceSeconds = 0.5;
    bool patient = false;
    for (const Jobs::Status& job : work()) patient = patient || (job.name == kRunJob && job.seconds < kPatienceSeconds);
    if (live && served && ran_ != setup_ && !patient) wants_run_ = true;
    if (wants_run_ && served && !running(kBuildJob)) start_run();
    accumulating_ = accumulating_ && mode == Mode::accumulate && ran_ == setup_;
    if (accumulating_ && !running(kRunJob)) start_accumulating();
}

void Workbench::find_spots() {
    if (spotted_ == setup_.source) return;
    spotted_ = setup_.source;
    spots_ = source_spots(setup_, *scene(), automatic_spot_);
}

bool Workbench::busy() const { return wants_run_ || accumulating_ || !work().empty(); }

void Workbench::edit(Settings setup) {
    setup_ = std::move(setup);
    setup_.view = {};
}

void Workbench::undo() {
    undo_.record(setup_);
    setup_ = undo_.undo();
}

void Workbench::redo() { setup_ = undo_.redo(); }

void Workbench::move_source(const SourceSpot& spot, DVec3 position) {
    std::vector<LightSource>& sources = setup_.source.sources;
    if (sources.empty()) sources.emplace_back();
    LightSource& source = sources[current_source = min(spot.source, sources.size() - 1)];
    if (source.kind == LightSource::Kind::automatic) source.kind = LightSource::Kind::point;
    if (source.kind == LightSource::Kind::torch) {
        source.torch.centre = to_float(position);
    } else {
        source.position = position;
        source.distance = 0;
    }
}

void Workbench::rebuild(bool read_again) {
    // A run that waits for this scene is asked for again once there is one.
    const bool then_run = std::exchange(wants_run_, false) || (read_again && ran_);
    attempted_ = setup_;
    jobs_.start(kBuildJob, [this, setup = setup_, earlier = loaded_, read_again, then_run](Progress&) {
        return [this, loaded = load_for_window(setup, earlier.get(), read_again), read_again, then_run] {
            take_scene(loaded);
            wants_run_ = wants_run_ || then_run;
            if (message && message->failure) message.reset();
            if (read_again) notify("Read " + loaded->setup.geometry.filename().native() + " again", false);
        };
    });
}

void Workbench::take_scene(std::shared_ptr<const LoadedScene> loaded) {
    // The event stays in view while its rows and indices still mean the same.
    const auto shape = [](const LoadedScene& of) {
        return std::tuple(of.scene->model(), of.backend, of.scene->sensors().list().size(),
                          of.scene->detector().surfaces.size());
    };
    const bool alike = loaded_ && shape(*loaded_) == shape(*loaded);
    for (const char* job : {kRunJob, kAuditJob}) stop(job);
    if (!alike) {
        stop_replays();
        shown_ = {};
        shown_setup_.reset();
        event_folder_.clear();
    }
    if (!alike || std::holds_alternative<PickedFace>(picked)) picked = {};
    loaded_ = std::move(loaded);
    seen_time_ = reloaded_time_ = loaded_->geometry_time;
    sampler_ = std::make_shared<std::unique_ptr<view::Sampler>>();
    accumulating_ = audit_started_ = false;
    audit_.reset();
    spotted_.reset();
    automatic_spot_ = loaded_->automatic_spot;
    ran_.reset();
    ++revision;
}

void Workbench::watch_file() {
    if (!follow_file || since_look_.seconds() < 0.4 || is_example(setup_.geometry)) return;
    since_look_ = {};
    // An editor may still be writing, so a time must be seen twice.
    const auto time = written_at(loaded_->setup.geometry);
    if (std::exchange(seen_time_, time) != time || time == reloaded_time_ || time == decltype(time)::min()) return;
    reloaded_time_ = time;
    reload();
}

void Workbench::reload() {
    if (!setup_.geometry.empty()) rebuild(true);
}

const Audit* Workbench::audit(bool again) {
    if (!std::exchange(audit_started_, true) || again) {
        jobs_.start(kAuditJob, [this, scene = scene()](Progress& progress) {
            return [this, found = lucerna::audit(*scene, progress)] { audit_ = found; };
        });
    }
    return audit_ ? &*audit_ : nullptr;
}

void Workbench::start(const std::string& name, Work work) {
    jobs_.start(name, [work = std::move(work), backend = loaded_->backend](Progress& progress) {
        return work(*backend->sibling(), progress);
    });
}

void Workbench::stop_work() {
    jobs_.stop_all();
    wants_run_ = accumulating_ = false;
}

void Workbench::save_picture(const std::filesystem::path& file, Crop crop, bool white) {
    picture_request = {.file = file, .white = white, .crop = crop};
}

void Workbench::fail(const std::exception_ptr& failure) {
    last_failure = failure;
    accumulating_ = false;
    try {
        std::rethrow_exception(failure);
    } catch (const std::bad_alloc&) {
        notify("Out of memory; close other programs, or draw a smaller sample", true);
    } catch (const std::exception& error) {
        notify(error.what(), true);
    }
}

}  // namespace lucerna::ui
