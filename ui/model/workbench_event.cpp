// The part of the workbench that runs events, filters them and replays their photons.
#include <algorithm>

#include "run/events.hpp"
#include "ui/model/workbench.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

constexpr const char* kTracksJob = "Finding tracks";
constexpr const char* kPhotonJob = "Replaying a photon";
/// If a filter leaves fewer tracks than this in the sample, more are sought in the whole event.
constexpr std::size_t kEnoughTracks = 300;
constexpr std::uint32_t kMaxPoints = 20'000;

std::vector<std::string> source_names(const Settings& setup) {
    std::vector<std::string> names;
    for (const LightSource& source : setup.source.sources) {
        const std::string_view kind = kSourceKindNames[std::size_t(source.kind)];
        names.push_back(source.name.empty() ? fmt::format("{} {}", kind, names.size() + 1) : source.name);
    }
    if (names.empty() && !setup.source.file) names.emplace_back("automatic source");
    return names;
}

}  // namespace

bool Workbench::is_stale() const { return shown_.sample() && shown_setup_ && shown_setup_ != setup_; }

void Workbench::start_run() {
    wants_run_ = accumulating_ = false;
    ran_ = setup_;
    if (setup_.geometry.empty()) return notify("There is no detector to run. Open a GDML file or a setup.", true);
    jobs_.start(kRunJob,
                [this, setup = setup_, loaded = loaded_, sampler = sampler_, tracks = view.sample](Progress& progress) {
                    const EventSeries series = plan_events(setup, *loaded->scene, progress);
                    if (series.numbers.empty()) throw InputError("The source holds no event");
                    if (!*sampler) *sampler = std::make_unique<Sampler>(loaded->backend->sibling(), loaded->scene);
                    const auto sample = std::make_shared<const EventSample>((*sampler)->run(
                        series.make(series.numbers.front()), setup.run, tracks, source_names(setup), progress));
                    return [this, setup, sample, notes = series.notes] {
                        shown_setup_ = setup;
                        run_notes_ = notes;
                        event_folder_.clear();
                        if (message && message->failure) message.reset();
                        show(sample, true);
                        accumulating_ = mode == Mode::accumulate && sample->input;
                        const Tallies& tallies = sample->result.tallies;
                        if (tallies.photons > 0 && tallies.born_outside == tallies.photons) {
                            notify("The source lies outside the world; positions are in mm", true);
                        }
                    };
                });
}

void Workbench::start_accumulating() {
    jobs_.start(kRunJob, [this, setup = setup_, loaded = loaded_, sampler = sampler_,
                          sum = shown_.sample()](Progress& progress) {
        // A file's events are taken in turn, and again with other random numbers.
        const std::uint32_t number = sum->input->number + sum->events;
        Settings next = setup;
        if (!setup.source.file) next.first_event = number;
        const EventSeries series = plan_events(next, *loaded->scene, progress);
        EventInput input = series.make(series.numbers[setup.source.file ? sum->events % series.numbers.size() : 0]);
        input.number = number;
        const auto sample =
            std::make_shared<const EventSample>((*sampler)->accumulate(*sum, input, source_names(setup), progress));
        return [this, sample] { show(sample, false); };
    });
}

void Workbench::show(std::shared_ptr<const EventSample> sample, bool fresh) {
    const bool first = !shown_.sample();
    shown_.show(std::move(sample), *loaded_->backend);
    ++runs;
    ++revision;
    if (!fresh) return;
    stop_replays();
    if (std::holds_alternative<PickedPhoton>(picked)) picked = {};
    clock.span = shown_.natural_span();
    if (first) {
        if (!shown_.sample()->simtrace.empty() && !wanted_tab) wanted_tab = TabId::section;
        clock.playing = !view.time;
        clock.time = float(view.time.value_or(std::lerp(clock.span.low, shown_.telling_moment(), 0.3f)));
    } else if (clock.playing && mode != Mode::live) {
        clock.time = clock.span.low;
    }
    if (!clock.playing) clock.span = {min(clock.span.low, clock.time), max(clock.span.high, clock.time)};
    find_tracks();
}

void Workbench::stop_replays() {
    for (const char* job : {kTracksJob, kPhotonJob}) stop(job);
}

void Workbench::set_filter(const Filter& filter) {
    if (filter == shown_.filter()) return;
    shown_.set_filter(filter, *loaded_->backend);
    ++revision;
    find_tracks();
}

void Workbench::find_tracks() {
    stop(kTracksJob);
    const auto sample = shown_.sample();
    if (!sample || !sample->input || !shown_.is_filtered()) return;
    const double expected = double(shown_.chosen().tallies.photons) * double(sample->tracks->outcomes.size()) /
                            double(max<std::uint64_t>(sample->outcome_count(), 1));
    if (sample->tracks->stride <= sample->outcomes.front()->stride || expected >= kEnoughTracks / 2.0) return;
    jobs_.start(kTracksJob, [this, sample, filter = shown_.filter(), backend = loaded_->backend](Progress& progress) {
        return [this,
                tracks =
                    Sampler(backend->sibling(), sample->scene).find_tracks(*sample, filter, kEnoughTracks, progress)] {
            shown_.set_found_tracks(tracks);
        };
    });
}

void Workbench::pick_sensor(std::uint32_t row) {
    Filter filter = shown_.filter();
    filter.sensor = row < scene()->sensors().list().size() ? row : kNone;
    set_filter(filter);
    picked = {};
}

void Workbench::inspect(std::uint64_t number, std::vector<Photon> points) {
    PickedPhoton photon{number, std::move(points)};
    for (std::size_t k = 1; k < photon.points.size(); ++k) {
        const auto path =
            path_at(*scene(), to_double(mix(photon.points[k - 1].position, photon.points[k].position, 0.5f)));
        photon.volumes.push_back(path ? volume_of(scene()->detector(), *path) : kNone);
    }
    picked = std::move(photon);
}

void Workbench::pick_track(std::uint32_t row) {
    const Tracks& tracks = *shown_.tracks();
    std::vector<Photon> points(tracks.capacity);
    loaded_->backend->copy(points.data(), tracks.points().data + std::size_t(row) * tracks.capacity,
                           tracks.capacity * sizeof(Photon));
    loaded_->backend->finish();
    const auto end = std::ranges::find(points, Flag::none, &Photon::flag);
    const bool whole = end != points.end();
    points.erase(end, points.end());
    const bool replayable = shown_.sample()->input != nullptr;
    const std::uint64_t number = replayable ? points.front().index() : row * tracks.stride;
    inspect(number, std::move(points));
    if (!whole && replayable) pick_photon(number);
}

void Workbench::pick_photon(std::uint64_t number) {
    const auto sample = shown_.sample();
    if (!sample) return notify("Run an event first", true);
    const Tracks& tracks = *sample->tracks;
    if (!sample->input) {
        if (number % tracks.stride == 0 && number / tracks.stride < tracks.outcomes.size())
            return pick_track(number / tracks.stride);
        return notify(fmt::format("Photon {} is not among the records that were read from the folder", number), true);
    }
    if (number >= sample->input->count()) {
        return notify(
            fmt::format("There is no photon {}: the event has {}, counted from 0", number, sample->input->count()),
            true);
    }
    jobs_.start(kPhotonJob, [this, sample, number, backend = loaded_->backend](Progress& progress) {
        const std::uint32_t most = min(sample->settings.max_bounce, kMaxPoints) + 2;
        return
            [this, number, points = Sampler(backend->sibling(), sample->scene).life(*sample, number, most, progress)] {
                inspect(number, points);
            };
    });
}

}  // namespace lucerna::ui
