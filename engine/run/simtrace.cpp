#include "run/simtrace.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "transport/simtrace_kernel.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kRaysPerWorker = 1 << 13;

void check_arrays(const ArraySet& save) {
    for (const Array array : save.list()) {
        if (ArraySet{Array::simtrace, Array::genstep, Array::seed}.has(array)) continue;
        throw InputError(
            "{} needs photons, and simtrace follows rays; set run.save=simtrace, with genstep or seed at most",
            name_of(array));
    }
}

void check_fields(const Scene& scene) {
    constexpr std::uint32_t kLargest = 0xfffe;  // 0xffff marks a miss
    const auto check = [&](const char* what, std::size_t value) {
        if (value <= kLargest) return;
        throw InputError("{}: {} {} does not fit simtrace, which has 16 bits for it; use 'lucerna trace' instead",
                         scene.detector().file, what, value);
    };
    for (const Sensor& sensor : scene.sensors().list()) check("sensor id", sensor.id);
    check("volume number", scene.detector().volumes.size() - 1);
    check("boundary number", scene.boundary_names().size() - 1);
}

RaySource fan_source(const Genstep& genstep, std::size_t row, std::uint64_t first) {
    const auto fan = genstep.as<RayFan>();
    RaySource source{first, genstep.track, {}, {fan.axes[0].vector, fan.axes[1].vector, fan.axes[2].vector}};
    DVec3 origin = to_double(fan.shift.vector);
    for (int axis = 0; axis < 3; ++axis)
        origin = origin + double(fan.origin.vector[axis]) * to_double(source.axes[axis]);
    source.origin = to_wide(origin);

    if (source.plane > RayFan::xy) {
        throw InputError("genstep {}: its plane is {}; use 0 (every direction), 1 (YZ), 2 (XZ) or 3 (XY)", row,
                         std::int32_t(source.plane));
    }
    const float volume = dot(source.axes[0], cross(source.axes[1], source.axes[2]));
    if (!std::isnormal(volume) || !(length(origin) <= kLargestCoordinate)) {
        throw InputError("genstep {}: its frame is flat, not finite or beyond any world; rows 2 to 5 are a matrix",
                         row);
    }
    return source;
}

std::vector<RaySource> sources_of(const EventInput& input) {
    std::vector<RaySource> sources;
    for (std::uint64_t first = 0; const Genstep& genstep : input.gensteps) {
        const bool given = genstep.code == Gencode::input_simtrace || genstep.code == Gencode::input_photon;
        if (given ? !input.photons : genstep.code != Gencode::frame || input.photons) {
            throw InputError(
                "simtrace needs rays, and genstep {} (code {}) gives none; give input.rays, input.photons, or only "
                "frame "
                "gensteps (code 17)",
                sources.size(), std::uint32_t(genstep.code));
        }
        sources.push_back(given ? RaySource{first, kNone} : fan_source(genstep, sources.size(), first));
        first += genstep.count;
    }
    return sources;
}

void write_seeds(std::span<const RaySource> sources, std::uint64_t first, std::size_t count, ArraySink& sink) {
    std::vector<std::uint32_t> seeds(count);
    for (std::uint32_t& seed : seeds)
        seed = std::uint32_t(std::ranges::upper_bound(sources, first++, {}, &RaySource::first) - sources.begin() - 1);
    sink.write(Array::seed, std::as_bytes(std::span(seeds)));
}

}  // namespace

bool is_simtrace(const EventInput& input, const RunSettings& settings) {
    return settings.save.has(Array::simtrace) || std::ranges::any_of(input.gensteps, [](const Genstep& genstep) {
               return genstep.code == Gencode::frame || genstep.code == Gencode::input_simtrace;
           });
}

EventResult run_simtrace(Backend& backend, const DeviceScene& scene, const EventInput& input,
                         const RunSettings& settings, ArraySink& sink, Progress& progress) {
    const std::vector<RaySource> sources = sources_of(input);
    check_arrays(settings.save);
    check_fields(scene.host());
    const Buffer<RaySource> device_sources(backend, std::span(sources));
    Buffer<InputPhoton> device_rays(backend);
    Buffer<RayHit> found(backend);
    const std::uint64_t begin = settings.shard.begin(input.count()), end = settings.shard.end(input.count());
    const std::uint64_t most = kRaysPerWorker * backend.workers();
    const std::uint64_t slots = settings.max_slot > 0 ? min(settings.max_slot, most) : most;

    EventResult result;
    result.tallies.rays = end - begin;
    for (std::uint64_t first = begin; first < end; first += slots, ++result.launches) {
        progress.check();
        const Stopwatch launch;
        found.resize(min(slots, end - first));
        if (input.photons) {
            std::vector<InputPhoton> rays(found.size());
            input.photons->read(first, rays);
            device_rays.upload(rays);
        }
        backend.for_each(found.size(), CastRays{scene.view(), device_sources.span(), device_rays.span(), settings.seed,
                                                first, input.number, found.span()});
        const std::vector<RayHit> rows = found.download();
        result.tallies.rays_missed += std::ranges::count(rows, kNone, &RayHit::primitive_boundary);
        result.event_seconds += launch.seconds();
        if (settings.save.has(Array::simtrace)) sink.write(Array::simtrace, std::as_bytes(std::span(rows)));
        if (settings.save.has(Array::seed)) write_seeds(sources, first, rows.size(), sink);
        progress.add(rows.size());
    }
    if (settings.save.has(Array::genstep) && !input.gensteps.empty())
        sink.write(Array::genstep, std::as_bytes(std::span(input.gensteps)));
    return result;
}

EventInput input_from(const std::vector<Ray>& rays, std::string file) {
    std::vector<InputPhoton> photons(rays.size());
    std::ranges::transform(rays, photons.begin(),
                           [](const Ray& ray) { return InputPhoton{to_wide(ray.origin), to_float(ray.direction)}; });
    EventInput input = input_from(std::move(photons), std::move(file));
    for (Genstep& genstep : input.gensteps) genstep.code = Gencode::input_simtrace;
    return input;
}

}  // namespace lucerna
