#include "geometry/trace.hpp"

#include "core/buffer.hpp"
#include "geometry/trace_kernel.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kEntriesPerLaunch = 1 << 20;

}  // namespace

std::vector<Trace> trace_rays(Backend& backend, const Geometry& geometry, std::span<const Ray> rays,
                              std::uint32_t max_crossings) {
    std::vector<Trace> traces(rays.size());
    trace_rays(backend, geometry, rays, max_crossings,
               [&](std::size_t ray, const Trace& trace) { traces[ray] = trace; });
    return traces;
}

void trace_rays(Backend& backend, const Geometry& geometry, std::span<const Ray> rays, std::uint32_t max_crossings,
                const std::function<void(std::size_t, const Trace&)>& take) {
    const Buffer<std::byte> arena = backend.is_cuda() ? upload(backend, geometry.arena()) : Buffer<std::byte>();
    const GeometryView view = backend.is_cuda() ? geometry.view(arena.data()) : geometry.host_view();
    const std::uint32_t capacity = max_crossings + 1;
    const std::size_t batch = max<std::size_t>(1, kEntriesPerLaunch / capacity);
    Buffer<TraceRays::Start> starts(backend);
    Buffer<TraceRays::Entry> entries(backend);
    Buffer<TraceRays::Outcome> outcomes(backend);

    for (std::size_t first = 0; first < rays.size(); first += batch) {
        std::vector<TraceRays::Start> input;
        for (const Ray& ray : rays.subspan(first, min(batch, rays.size() - first))) {
            input.push_back({to_wide(ray.origin), to_float(ray.direction)});
        }
        starts.upload(input);
        entries.resize(input.size() * capacity);
        entries.fill_bytes(0);
        outcomes.resize(input.size());
        backend.for_each(input.size(), TraceRays{view, starts.span(), entries.span(), outcomes.span(), capacity});

        const std::vector<TraceRays::Entry> found = entries.download();
        for (std::size_t ray = 0; const TraceRays::Outcome& outcome : outcomes.download()) {
            Trace trace{{}, outcome.recoveries, outcome.lost};
            for (const TraceRays::Entry& entry : std::span(found).subspan(capacity * ray, outcome.entries)) {
                trace.crossings.push_back({to_double(entry.distance), entry.volume, entry.placement});
            }
            take(first + ray++, trace);
        }
    }
}

}  // namespace lucerna
