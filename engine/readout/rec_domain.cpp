#include "readout/rec_domain.hpp"

#include <algorithm>

#include "optics/properties.hpp"
#include "source/step_light.hpp"

namespace lucerna {
namespace {

/// No draw of an exponential is more than this many means, nor of a Gaussian this many deviations.
constexpr double kLongestDraw = 23;
/// The photons of one history are shifted at most about this often.
constexpr double kShifts = 4;

struct TimeRange {
    double earliest = HUGE_VAL, latest = -HUGE_VAL;

    void add(double time) {
        earliest = min(earliest, time);
        latest = max(latest, time);
    }
};

void add_births(const Genstep& genstep, double start, TimeRange& range) {
    range.add(start);
    if (genstep.code == Gencode::light_source) {
        const auto source = genstep.as<SourceGenstep>();
        if (source.pulse != SourceGenstep::Pulse::instant) range.add(start + kLongestDraw * source.pulse_width);
        if (source.pulse == SourceGenstep::Pulse::gaussian) range.add(start - kLongestDraw * source.pulse_width);
    }
    const bool scintillates = genstep.code == Gencode::scintillation || genstep.code == Gencode::scintillation_r4695;
    if (!scintillates && genstep.code != Gencode::cerenkov && genstep.code != Gencode::cerenkov_modified) return;
    const auto given = genstep.as<ScintillationStep>();
    // A particle that stops takes twice as long as its first speed says.
    const double flight = given.step.length > 0 ? 2 * given.step.length / given.step.speed : 0;
    range.add(start + flight + (scintillates ? kLongestDraw * (given.decay_time + given.rise_time) : 0));
}

TimeRange births_of(const EventInput& input) {
    TimeRange range;
    constexpr std::uint64_t kRowsAtOnce = 1 << 16;
    for (std::uint64_t first = 0; input.photons && first < input.photons->size(); first += kRowsAtOnce) {
        std::vector<InputPhoton> photons(min(kRowsAtOnce, input.photons->size() - first));
        input.photons->read(first, photons);
        for (const InputPhoton& photon : photons) range.add(photon.late_start + photon.early_start);
    }
    for (std::size_t i = 0; i < input.gensteps.size() && !input.photons; ++i) {
        if (input.gensteps[i].count > 0) add_births(input.gensteps[i], input.site(i).start.whole(), range);
    }
    return range.earliest <= range.latest ? range : TimeRange{0, 0};
}

/// Each step crosses at most the box of one volume that carries light.
double longest_life(const Scene& scene, std::uint32_t steps) {
    const Detector& detector = scene.detector();
    const OpticsView optics = scene.host_view().optics;
    std::vector<double> sizes(detector.materials.size());
    for (std::uint32_t volume = 0; volume < detector.volumes.size(); ++volume) {
        double& size = sizes[detector.volumes[volume].material];
        const Bounds& box = scene.geometry().bounds(volume);
        if (scene.geometry().copies(volume) > 0 && !box.empty()) size = max(size, length(box.size()));
    }
    double first_step = 0, step = 0, shift = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i] == 0) continue;
        const Material& material = detector.materials[i];
        const double crossing = sizes[i] / max(std::ranges::min(group_velocity(material).values), kLightSpeed / 10);
        double& longest = find_property(material.properties, "RINDEX") != nullptr ? step : first_step;
        longest = max(longest, crossing);
        for (const Shifter& shifter : optics.materials[i].shifters) shift = max<double>(shift, shifter.delay);
    }
    return first_step + steps * step + (kShifts + (optics.exponential_wls_delay ? kLongestDraw : 0)) * shift;
}

}  // namespace

Domain domain_of(const Scene& scene, const EventInput& input, std::uint32_t max_record) {
    const Bounds& world = scene.geometry().bounds(scene.detector().world);
    const Vec3 centre = to_float(world.centre());
    const auto extent = float(max_abs(world.size()) / 2);
    TimeRange times = births_of(input);
    times.add(times.latest + longest_life(scene, max_record));
    // Opticks' scripts expect early light to have a centre of 0.
    const auto middle = float(std::fabs(times.earliest) > kLateTime ? (times.earliest + times.latest) / 2 : 0);
    return {{centre.x, centre.y, centre.z, middle},
            {extent, extent, extent, float(max(max(times.latest - middle, middle - times.earliest), 1e-3))},
            {0, 0, 0, 440},
            {1, 1, 1, 380}};
}

}  // namespace lucerna
