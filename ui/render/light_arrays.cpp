#include "ui/render/light_arrays.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

/// The most ends that are drawn among photons in flight, and alone.
std::size_t max_ends(const Backend& backend, bool moving) {
    if (backend.is_cuda()) return moving ? 200'000 : 2'000'000;
    return moving ? 20'000 : 500'000;
}

template <class Row>
void copy_into(GlArray& array, Backend& backend, Span<const Row> rows) {
    array.fill(backend, rows.size * sizeof(Row),
               [&](void* memory) { backend.for_each(rows.size, CopyRows<Row>{rows, static_cast<Row*>(memory)}); });
}

template <class Row>
void upload_into(GlArray& array, const std::shared_ptr<const std::vector<Row>>& rows) {
    if (rows) array.upload(std::as_bytes(std::span(*rows)));
}

bool is_moving(const Overlay& overlay) { return overlay.tracks && overlay.style.photons; }

}  // namespace

LightArrays::LightArrays(Backend& backend, SharedBuffers& shared)
    : places(shared, GlArray::Format::float4),
      states(shared, GlArray::Format::uint1),
      track_ends(shared, GlArray::Format::uint4),
      chosen(shared, GlArray::Format::uint1),
      ends(shared, GlArray::Format::uint4),
      sensors(shared, GlArray::Format::float4),
      arrivals(shared, GlArray::Format::float1),
      marks(shared, GlArray::Format::uint4),
      backend_(backend),
      algorithms_(backend),
      flags_(backend),
      chosen_rows_(backend),
      chosen_ends_(backend),
      nearest_(backend, 1),
      arrival_counts_(backend) {}

void LightArrays::update(const Overlay& overlay) {
    const Overlay before = std::exchange(held_, overlay);
    const auto changed = [&](const auto&... members) { return ((overlay.*members != before.*members) || ...); };
    const auto kinds_of_ends = [](const Overlay& of) {
        return std::tuple(of.style.hits, of.style.ends, is_moving(of));
    };
    try {
        if (changed(&Overlay::tracks)) write_tracks();
        if (changed(&Overlay::tracks, &Overlay::filter)) choose_tracks();
        if (changed(&Overlay::sample, &Overlay::filter, &Overlay::unroll) ||
            kinds_of_ends(overlay) != kinds_of_ends(before))
            write_ends();
        if (changed(&Overlay::sample, &Overlay::filter, &Overlay::span, &Overlay::sensors)) write_arrivals();
        if (changed(&Overlay::sensors)) upload_into(sensors, overlay.sensors);
        if (changed(&Overlay::marks)) upload_into(marks, overlay.marks);
    } catch (const Error&) {
        rows = 0;
        chosen_count = end_count = 0;
        throw;
    }
}

void LightArrays::write_tracks() {
    rows = 0;
    if (!held_.tracks || held_.tracks->outcomes.size() == 0) return;
    capacity = held_.tracks->capacity;
    rows = std::uint32_t(min(held_.tracks->outcomes.size(), GlArray::max_elements() / max(capacity, 3U)));
    const std::size_t points = std::size_t(rows) * capacity;
    places.fill(backend_, points * sizeof(Place),
                [&](void* memory) { backend_.for_each(points, PackPlaces{record(), static_cast<Place*>(memory)}); });
    states.fill(backend_, points * sizeof(std::uint32_t), [&](void* memory) {
        backend_.for_each(points, PackStates{record(), static_cast<std::uint32_t*>(memory)});
    });
    copy_into(track_ends, backend_, held_.tracks->outcomes.span().slice(0, rows));
}

void LightArrays::choose_tracks() {
    chosen_count = 0;
    if (rows == 0) return;
    flags_.resize(rows);
    chosen_rows_.resize(rows);
    backend_.for_each(rows, FlagPassing{held_.tracks->outcomes.span(), held_.filter, flags_.span()});
    chosen_count = algorithms_.select(flags_.span(), chosen_rows_.span());
    copy_into<std::uint32_t>(chosen, backend_, chosen_rows_.span().slice(0, chosen_count));
}

void LightArrays::write_ends() {
    end_count = 0;
    if (!held_.sample || held_.sample->outcome_count() == 0 || !(held_.style.hits || held_.style.ends)) return;
    // Each accumulated event is a part, and each part's chosen rows follow those of the one before.
    const std::vector<Outcomes>& parts = held_.sample->outcomes;
    chosen_ends_.resize(std::bit_ceil(held_.sample->outcome_count()));
    std::vector<Span<const std::uint32_t>> passing;
    std::size_t total = 0;
    for (const Outcomes& part : parts) {
        flags_.resize(std::bit_ceil(part.rows.size));
        const Span<std::uint8_t> flags = flags_.span().slice(0, part.rows.size);
        backend_.for_each(flags.size, FlagPassing{part.rows, held_.filter, flags, held_.style.hits, held_.style.ends});
        const std::size_t count =
            flags.size == 0 ? 0 : algorithms_.select(flags, chosen_ends_.span().slice(total, flags.size));
        passing.emplace_back(chosen_ends_.span().slice(total, count));
        total += count;
    }
    const std::size_t stride = 1 + total / max_ends(backend_, is_moving(held_));
    const auto taken = [stride](const auto& rows_of_part) { return (rows_of_part.size + stride - 1) / stride; };
    for (const auto& rows_of_part : passing) end_count += taken(rows_of_part);
    ends.fill(backend_, end_count * sizeof(Outcome), [&](void* memory) {
        auto* out = static_cast<Outcome*>(memory);
        for (std::size_t i = 0; i < parts.size(); out += taken(passing[i++]))
            backend_.for_each(taken(passing[i]), PackEnds{parts[i].rows, passing[i], stride, held_.unroll, out});
    });
}

void LightArrays::write_arrivals() {
    constexpr std::size_t kMaxBins = 64, kMaxCounts = 4'000'000;
    if (!held_.sample || !held_.sensors || held_.sensors->empty()) return;
    const std::size_t count = held_.sensors->size();
    arrival_bins = std::uint32_t(clamp<std::size_t>(kMaxCounts / count, 1, kMaxBins));
    arrival_counts_.resize(count * (arrival_bins + 1));
    arrival_counts_.fill_bytes(0);
    // Choosing one sensor leaves the others lit, so that they can still be compared.
    Filter filter = held_.filter;
    filter.sensor = kNoSensor;
    for (const Outcomes& part : held_.sample->outcomes)
        backend_.for_each(part.rows.size,
                          CountArrivals{part.rows, filter, held_.span, arrival_bins, arrival_counts_.span()});
    arrivals.fill(backend_, count * arrival_bins * sizeof(float), [&](void* memory) {
        backend_.for_each(count, SumArrivals{arrival_counts_.span(), arrival_bins, static_cast<float*>(memory)});
    });
}

std::optional<std::uint32_t> LightArrays::nearest_photon(const Projection& projection, const Clip& clip, Range depths,
                                                         Vec2 pixel, float reach) {
    if (!is_moving(held_) || chosen_count == 0) return std::nullopt;
    nearest_.fill_bytes(0xff);
    backend_.for_each(chosen_count, FindNearestPhoton{record(), chosen_rows_.span(), projection, clip, depths,
                                                      held_.time, reach, pixel, nearest_.data()});
    const std::uint32_t found = nearest_.download()[0];
    if (found == kNone) return std::nullopt;
    return found & ((1U << FindNearestPhoton::kRowBits) - 1);
}

std::size_t LightArrays::held_bytes() const {
    std::size_t bytes =
        flags_.held_bytes() + chosen_rows_.held_bytes() + chosen_ends_.held_bytes() + arrival_counts_.held_bytes();
    for (const GlArray* array : {&places, &states, &track_ends, &chosen, &ends, &sensors, &arrivals, &marks})
        bytes += array->held_bytes();
    return bytes;
}

}  // namespace lucerna::ui
