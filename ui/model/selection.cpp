#include "ui/model/selection.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

constexpr const char* kTracksJob = "Finding tracks";
constexpr const char* kPhotonJob = "Replaying a photon";
/// If a filter leaves fewer tracks than this in the sample, more are sought in the whole event.
constexpr std::size_t kEnoughTracks = 300;
constexpr std::uint32_t kMaxPoints = 20'000;

}  // namespace

void Selection::stop_replays() {
    for (const char* job : {kTracksJob, kPhotonJob}) jobs_.stop(job);
}

void Selection::find_tracks(const LoadedScene& loaded) {
    jobs_.stop(kTracksJob);
    const auto sample = shown_.sample();
    if (!sample || !sample->input || !shown_.is_filtered()) return;
    const double expected = double(shown_.chosen().tallies.photons) * double(sample->tracks->outcomes.size()) /
                            double(max<std::uint64_t>(sample->outcome_count(), 1));
    if (sample->tracks->stride <= sample->outcomes.front().stride || expected >= kEnoughTracks / 2.0) return;
    jobs_.start(
        kTracksJob, [this, sample, filter = shown_.filter(), simulation = loaded.simulation](Progress& progress) {
            return [this, tracks = Sampler(simulation->fork()).find_tracks(*sample, filter, kEnoughTracks, progress)] {
                shown_.set_found_tracks(tracks);
            };
        });
}

void Selection::inspect(std::uint64_t number, std::vector<Photon> points) {
    const Scene& scene = *shown_.sample()->scene;
    PickedPhoton photon{number, std::move(points)};
    for (std::size_t k = 1; k < photon.points.size(); ++k) {
        const auto path =
            path_at(scene, to_double(mix(photon.points[k - 1].position, photon.points[k].position, 0.5f)));
        photon.volumes.push_back(path ? volume_of(scene.detector(), *path) : kNone);
    }
    picked = std::move(photon);
}

void Selection::pick_track(std::uint32_t row, const LoadedScene& loaded) {
    const Tracks& tracks = *shown_.tracks();
    std::vector<Photon> points(tracks.capacity);
    loaded.backend->copy(points.data(), tracks.points().data + std::size_t(row) * tracks.capacity,
                         tracks.capacity * sizeof(Photon));
    loaded.backend->finish();
    const auto end = std::ranges::find(points, Flag::none, &Photon::flag);
    const bool whole = end != points.end();
    points.erase(end, points.end());
    const bool replayable = shown_.sample()->input != nullptr;
    const std::uint64_t number = replayable ? points.front().index() : row * tracks.stride;
    inspect(number, std::move(points));
    if (!whole && replayable) pick_photon(number, loaded);
}

void Selection::pick_photon(std::uint64_t number, const LoadedScene& loaded) {
    const auto sample = shown_.sample();
    if (!sample) throw InputError("Run an event first");
    const Tracks& tracks = *sample->tracks;
    if (!sample->input) {
        if (number % tracks.stride == 0 && number / tracks.stride < tracks.outcomes.size())
            return pick_track(number / tracks.stride, loaded);
        throw InputError("Photon {} is not among the records that were read from the folder", number);
    }
    if (number >= sample->input->count()) {
        throw InputError("There is no photon {}: the event has {}, counted from 0", number, sample->input->count());
    }
    jobs_.start(kPhotonJob, [this, sample, number, simulation = loaded.simulation](Progress& progress) {
        const std::uint32_t most = min(sample->settings.max_bounce.value_or(kMaxPoints), kMaxPoints) + 2;
        return [this, number, points = Sampler(simulation->fork()).life(*sample, number, most, progress)] {
            inspect(number, points);
        };
    });
}

}  // namespace lucerna::ui
