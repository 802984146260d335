#include "ui/model/workbench.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "io/assets.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kBuildJob = "Applying the setup";

}  // namespace

Workbench::Workbench(Opened opened, Services services)
    : runs(jobs_, std::bind_front(&Workbench::take_result, this)),
      selection(jobs_, shown_),
      services_(std::move(services)),
      jobs_(services_.wake) {
    const Opened first = std::move(opened);  // taken from the callers, who would keep it alive as long as the window
    adopt(first, "");
}

void Workbench::update(double seconds, bool editing) {
    jobs_.poll([this](const std::exception_ptr& failure) { fail(failure); });
    if (shown_.sample()) clock.advance(seconds);
    hold_automatic_source();
    if (!editing) document.record(view);
    watch_file();

    const bool live = runs.mode == RunController::Mode::live, served = loaded_->serves(setup());
    if (served) attempted_.reset();
    if (!served) runs.stop_accumulating();
    if (!served && (!editing || live || runs.is_requested()) && (attempted_ != setup() || runs.is_requested()) &&
        !running(kBuildJob))
        rebuild(false);
    find_spots();
    if (!served || running(kBuildJob)) return;
    runs.update(setup(), *loaded_, view.sample);
    find_overlaps();
    find_signals();
}

void Workbench::step_history(void (Document::*step)(ViewSettings&)) {
    const std::vector<Replacement> defines = setup().defines;
    (document.*step)(view);
    // Another geometry takes the event away.
    if (setup().defines != defines && shown_.sample()) runs.request();
}

void Workbench::find_overlaps() {
    if (setup().defines.empty()) return overlaps_.forget(*this);
    overlaps_.get(*this, scene()->model(), [finder = overlap_finder_](Simulation& simulation, Progress& progress) {
        return finder->find(simulation, progress);
    });
}

void Workbench::find_signals() {
    using enum ViewSettings::SensorColour;
    const std::shared_ptr<const view::EventSample> sample = shown_.sample();
    const bool wanted =
        picked_sensor() != kNoSensor || view.sensor_colour == charge || view.sensor_colour == digit_time;
    const bool runs_again = sample && sample->input && sample->scene == scene() && !setup().run.response.empty();
    if (!wanted || !sample || !sample->parts_done.empty() || !(runs_again || stored_.run))
        return signals_.forget(*this);
    const SensorRow row = runs_again ? picked_sensor() : kNoSensor;
    signals_.get(
        *this, {editions, row, setup().run.response},
        [sample, row, runs_again, setup = setup(), stored = stored_](Simulation& simulation, Progress& progress) {
            if (!runs_again) return view::signals_of(stored.event(), *sample->scene);
            simulation.update(setup);
            return view::signals_of(simulation, *sample, row, progress);
        });
}

void Workbench::pin() {
    if (!shown_.sample() || !shown_.sample()->parts_done.empty())
        throw InputError("Run an event to its end, and then pin it");
    pins_.push_back(pin_of(shown_, fmt::format("Pin {}", ++pins_made_)));
    set_reference(pins_.size() - 1);
}

void Workbench::unpin(std::size_t index) {
    pins_.erase(pins_.begin() + std::ptrdiff_t(index));
    set_reference(reference_ == index  ? std::nullopt
                  : reference_ > index ? std::optional(reference_.value_or(1) - 1)
                                       : reference_);
}

void Workbench::set_reference(std::optional<std::size_t> index) {
    reference_ = index;
    ++revision;
}

void Workbench::show_pulls(std::vector<double> pulls) {
    pulls_ = std::move(pulls);
    ++revision;
}

/// Its place follows from the sensors, so an edit of those turns it into a point where it stands.
void Workbench::hold_automatic_source() {
    const SceneSettings &now = setup().scene, &before = document.history().current().scene;
    if (now.sensors == before.sensors && now.pmt.volumes == before.pmt.volumes) return;
    for (const SourceSpot& spot : spots_) {
        const std::vector<LightSource>& sources = setup().source.sources;
        if (sources.empty() ||
            (spot.source < sources.size() && sources[spot.source].kind == LightSource::Kind::automatic))
            document.move_source(spot.source, spot.position);
    }
}

void Workbench::take_sensors(const std::string& rule) {
    document.draft().scene.sensors.rule = rule;
    runs.request();
}

void Workbench::find_spots() {
    if (spotted_ == setup().source) return;
    spotted_ = setup().source;
    spots_ = source_spots(setup(), *scene(), automatic_spot_);
}

bool Workbench::busy() const { return runs.is_pending() || !work().empty(); }

std::vector<std::string> Workbench::warnings() const {
    std::vector<std::string> all = shown_.sample() ? shown_.sample()->warnings : std::vector<std::string>();
    all.insert(all.end(), loaded_->warnings.begin(), loaded_->warnings.end());
    if (const std::vector<Finding>* const overlaps = new_overlaps())
        std::ranges::transform(*overlaps, std::back_inserter(all), one_line);
    return all;
}

bool Workbench::is_stale() const { return shown_.sample() && shown_setup_ && shown_setup_ != setup(); }

void Workbench::take_result(std::shared_ptr<const view::EventSample> sample, const Settings* first_of) {
    if (first_of != nullptr) {
        shown_setup_ = *first_of;
        forget_stored();
        if (message && message->failure) message.reset();
    }
    show(std::move(sample), first_of != nullptr);
}

void Workbench::show(std::shared_ptr<const view::EventSample> sample, bool fresh) {
    const bool first = !shown_.sample();
    const bool filling = !first && !shown_.sample()->parts_done.empty() && clock.span == shown_.natural_span();
    shown_.show(std::move(sample), *loaded_->backend);
    if (shown_.sample()->parts_done.empty()) ++results;
    ++editions;
    ++revision;
    if (filling) clock.span = shown_.natural_span();
    if (!fresh) return;
    selection.stop_replays();
    if (std::holds_alternative<PickedPhoton>(selection.picked)) selection.picked = {};
    clock.span = shown_.natural_span();
    if (first) {
        if (!shown_.sample()->simtrace.empty() && !wanted_tab) wanted_tab = TabId::section;
        clock.playing = !view.time;
        clock.time = float(view.time.value_or(std::lerp(clock.span.low, shown_.telling_moment(), 0.3f)));
    } else if (clock.playing && runs.mode != RunController::Mode::live) {
        clock.time = clock.span.low;
    }
    if (!clock.playing) clock.span = {min(clock.span.low, clock.time), max(clock.span.high, clock.time)};
    selection.find_tracks(*loaded_);
}

void Workbench::set_filter(const view::Filter& filter) {
    if (filter == shown_.filter()) return;
    shown_.set_filter(filter, *loaded_->backend);
    ++revision;
    selection.find_tracks(*loaded_);
}

void Workbench::pick_sensor(SensorRow row) {
    view::Filter filter = shown_.filter();
    filter.sensor = row < scene()->sensors().list().size() ? row : kNoSensor;
    set_filter(filter);
    selection.picked = {};
}

void Workbench::rebuild(bool read_again) {
    // A run that waits for this scene is asked for again once there is one.
    const bool then_run = runs.withdraw_request() || (read_again && runs.has_run());
    attempted_ = setup();
    jobs_.start(kBuildJob, [this, setup = document.setup(), earlier = loaded_, read_again, then_run](Progress&) {
        return [this, loaded = load_for_window(setup, earlier.get(), read_again), read_again, then_run] {
            take_scene(loaded);
            if (then_run) runs.request();
            if (message && message->failure) message.reset();
            if (read_again) notify("Read " + loaded->setup().geometry.filename().native() + " again", false);
        };
    });
}

void Workbench::take_scene(std::shared_ptr<const LoadedScene> loaded) {
    // The event stays in view while its rows and indices still mean the same.
    const auto shape = [](const LoadedScene& of) {
        return std::tuple(of.scene()->model(), of.backend, of.scene()->sensors().list().size(),
                          of.scene()->detector().surfaces.size());
    };
    const bool alike = loaded_ && shape(*loaded_) == shape(*loaded);
    runs.forget_scene();
    stop(kAuditJob);
    if (!alike) {
        selection.stop_replays();
        shown_ = {};
        shown_setup_.reset();
        forget_stored();
        pulls_.clear();
    }
    if (!loaded_ || loaded_->scene()->model() != loaded->scene()->model()) {
        selection.picked = {};
        overlaps_.forget(*this);
    }
    if (!loaded_ || loaded_->geometry_time != loaded->geometry_time) overlap_finder_ = std::make_shared<NewOverlaps>();
    if (!alike && std::holds_alternative<PickedPhoton>(selection.picked)) selection.picked = {};
    loaded_ = std::move(loaded);
    find_face_again();
    seen_time_ = reloaded_time_ = loaded_->geometry_time;
    audit_started_ = false;
    audit_.reset();
    spotted_.reset();
    automatic_spot_ = loaded_->automatic_spot;

    ++revision;
}

void Workbench::find_face_again() {
    auto* const face = std::get_if<PickedFace>(&selection.picked);
    if (face == nullptr) return;
    face->along = view::faces_along(*scene(), face->ray, face->stretch, face->along.size());
    if (face->index >= face->along.size()) selection.picked = {};
}

void Workbench::watch_file() {
    if (!follow_file || since_look_.seconds() < 0.4) return;
    since_look_ = {};
    watch_setup_file();
    if (is_example(setup().geometry)) return;
    // An editor may still be writing, so a time must be seen twice.
    const auto time = written_at(loaded_->setup().geometry);
    if (std::exchange(seen_time_, time) != time || time == reloaded_time_ || time == decltype(time)::min()) return;
    reloaded_time_ = time;
    reload();
}

void Workbench::reload() {
    if (!setup().geometry.empty()) rebuild(true);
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
    jobs_.start(name, [work = std::move(work), loaded = loaded_->simulation](Progress& progress) {
        Simulation simulation = loaded->fork();
        return work(simulation, progress);
    });
}

void Workbench::stop_work() {
    jobs_.stop_all();
    runs.stop();
}

void Workbench::fail(const std::exception_ptr& failure) {
    last_failure = failure;
    runs.stop_accumulating();
    try {
        std::rethrow_exception(failure);
    } catch (const std::bad_alloc&) {
        notify("Out of memory; close other programs, or draw a smaller sample", true);
    } catch (const std::exception& error) {
        notify(error.what(), true);
    }
}

}  // namespace lucerna::ui
