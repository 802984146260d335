#include "io/opticks/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "transport/simtrace_kernel.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kFlagWidth = 3;  // with its separator

/// Makes columns from the items of a chunk, where a row holds `points` items.
template <class Item>
class Columns {
public:
    explicit Columns(const RowChunk& chunk, std::size_t points = 1)
        : chunk_(chunk),
          items_(reinterpret_cast<const Item*>(chunk.bytes.data()), chunk.bytes.size() / sizeof(Item)),
          points_(points) {
        for (std::size_t i = 0; i < items_.size(); ++i) {
            if (is_used(i)) used_.push_back(i);
        }
    }

    void add_row_number(const char* name) {
        add_by_place(name, "", [this](std::size_t i) { return std::uint64_t(chunk_.first + i / points_); });
    }
    void add_point_number(const char* name) {
        add_by_place(name, "", [this](std::size_t i) { return std::uint32_t(i % points_); });
    }
    template <class Get>
    void add(std::string name, const char* unit, const Get& get) {
        add_by_place(std::move(name), unit, [&](std::size_t i) { return std::invoke(get, items_[i]); });
    }
    template <class Get>
    void add_time(const Get& get) {
        if (!chunk_.whole_times)
            return add("time", "ns", [&](const Item& item) { return float(std::invoke(get, item)); });
        add_by_place("time", "ns", [&](std::size_t i) {
            return chunk_.times.empty() ? double(std::invoke(get, items_[i])) : chunk_.times[i];
        });
    }
    template <class Get>
    void add_vector(const char* prefix, const char* unit, const Get& get) {
        for (int axis = 0; axis < 3; ++axis) {
            add(fmt::format("{}{}", prefix, "xyz"[axis]), unit,
                [&](const Item& item) { return float(std::invoke(get, item)[axis]); });
        }
    }
    template <class Get>
    void add_text(const char* name, std::size_t width, const Get& get) {
        if (!chunk_.with_texts) return;
        TextValues values{{}, width};
        for (const std::size_t i : used_) values.texts.emplace_back(get(items_[i]));
        columns_.push_back({name, "", std::move(values)});
    }
    /// A field of `width` bits from bit `shift` of a word.
    void add_bits(const char* name, std::uint32_t Item::* word, int shift, int width) {
        add(name, "", [=](const Item& item) { return item.*word >> shift & ((1U << width) - 1); });
    }

    std::vector<Column> take() { return std::move(columns_); }

private:
    bool is_used(std::size_t i) const {
        if (!ArraySet{Array::record, Array::rec, Array::prd, Array::tag, Array::flat}.has(chunk_.array)) return true;
        if (!chunk_.seq.empty() && i % points_ >= chunk_.seq[i / points_].history.size()) return false;
        return std::ranges::any_of(std::as_bytes(items_.subspan(i, 1)), [](std::byte b) { return b != std::byte{}; });
    }

    template <class Get>
    void add_by_place(std::string name, const char* unit, const Get& get) {
        std::vector<std::invoke_result_t<Get, std::size_t>> values(used_.size());
        std::ranges::transform(used_, values.begin(), get);
        columns_.push_back({std::move(name), unit, std::move(values)});
    }

    const RowChunk& chunk_;
    std::span<const Item> items_;
    std::size_t points_;
    std::vector<std::size_t> used_;
    std::vector<Column> columns_;
};

/// A row that is one number.
template <class Number>
struct Single {
    Number value;
};

template <class Hit>
void add_hit_fields(Columns<Hit>& table) {
    table.add("sensor_id", "", [](const Hit& hit) { return std::int32_t(hit.identity()) - 1; });
    table.add("identity", "", [](const Hit& hit) { return std::uint32_t(hit.identity()); });
    table.add("hit_count", "", &Hit::hit_count);
    table.add("flag_mask", "", &Hit::flag_mask);
    table.add_text("flags", 16 * kFlagWidth, [](const Hit& hit) { return flag_names(hit.flag_mask, "|"); });
}

template <class Item>
void add_target_fields(Columns<Item>& table) {
    const auto add = [&](const char* name, std::uint32_t Item::* word, int shift, int offset) {
        table.add(name, "", [=](const Item& item) {
            return item.primitive_boundary == kNone ? -1 : std::int32_t(item.*word >> shift & 0xffff) + offset;
        });
    };
    add("sensor_id", &Item::instance_identity, 0, -1);
    add("identity", &Item::instance_identity, 0, 0);
    add("instance", &Item::instance_identity, 16, 0);
    add("primitive", &Item::primitive_boundary, 16, 0);
    add("boundary", &Item::primitive_boundary, 0, 0);
}

std::vector<Column> photon_columns(const RowChunk& chunk) {
    Columns<Photon> table(chunk, chunk.points);
    if (chunk.array == Array::record) {
        table.add_row_number("photon");
        table.add_point_number("point");
    } else if (chunk.array == Array::inphoton) {
        table.add_row_number("photon");  // an input file need not number its photons
    } else {
        table.add("photon", "", &Photon::index);
    }
    table.add_vector("", "mm", &Photon::position);
    table.add_time(&Photon::time);
    table.add_vector("d", "", &Photon::direction);
    table.add_vector("p", "", &Photon::polarisation);
    table.add("wavelength", "nm", &Photon::wavelength);
    add_hit_fields(table);
    table.add_text("flag", 16 * kFlagWidth, [](const Photon& one) { return flag_names(bit(one.flag()), "|"); });
    table.add_bits("boundary", &Photon::boundary_flag, 16, 15);
    table.add_bits("inward", &Photon::boundary_flag, 31, 1);
    table.add_bits("instance", &Photon::count_instance, 0, 16);
    return table.take();
}

float azimuth(float turns) { return (2 * turns - 1) * float(kTwoPi / 2); }

std::vector<Column> lite_columns(const RowChunk& chunk) {
    Columns<LitePhoton> table(chunk);
    if (chunk.array == Array::photonlite) table.add_row_number("photon");
    table.add_time(&LitePhoton::time);
    table.add("cos_theta", "", [](const LitePhoton& one) { return float(one.angles >> 16) / 65535; });
    table.add("phi", "rad", [](const LitePhoton& one) { return azimuth(float(one.angles & 0xffff) / 65535); });
    add_hit_fields(table);
    return table.take();
}

std::vector<Column> rec_columns(const RowChunk& chunk) {
    Columns<PackedPoint> table(chunk, chunk.points);
    table.add_row_number("photon");
    table.add_point_number("point");
    const Domain& domain = chunk.domain;
    for (int k = 0; const char* name : {"x", "y", "z"}) {
        table.add(name, "mm", [&](const PackedPoint& point) {
            return domain.centre[k] + domain.extent[k] * float(point.position_time[k]) / 32767;
        });
        ++k;
    }
    table.add_time([&](const PackedPoint& point) {
        return domain.centre[3] + double(domain.extent[3]) * point.position_time[3] / 32767;
    });
    for (int k = 0; const char* name : {"px", "py", "pz", "wavelength"}) {
        table.add(name, k < 3 ? "" : "nm", [&](const PackedPoint& point) {
            return domain.light_centre[k] + domain.light_extent[k] * float(point.polarisation_wavelength[k]) / 127;
        });
        ++k;
    }
    return table.take();
}

std::vector<Column> prd_columns(const RowChunk& chunk) {
    Columns<Intersection> table(chunk, chunk.points);
    table.add_row_number("photon");
    table.add_point_number("point");
    table.add_vector("n", "", &Intersection::normal);
    table.add("distance", "mm", &Intersection::distance);
    table.add("cos_theta", "", [](const Intersection& one) { return one.angles.x; });
    table.add("phi", "rad", [](const Intersection& one) { return azimuth(one.angles.y); });
    add_target_fields(table);
    return table.take();
}

std::vector<Column> simtrace_columns(const RowChunk& chunk) {
    Columns<RayHit> table(chunk);
    table.add_row_number("ray");
    table.add("hit", "", [](const RayHit& ray) { return std::uint32_t((ray.primitive_boundary & 0xffff) != 0xffff); });
    table.add_vector("", "mm", &RayHit::point);
    table.add("distance", "mm", &RayHit::distance);
    table.add_vector("n", "", &RayHit::normal);
    table.add_vector("origin_", "mm", &RayHit::origin);
    table.add_vector("d", "", &RayHit::direction);
    table.add("least_distance", "mm", &RayHit::least_distance);
    add_target_fields(table);
    return table.take();
}

std::vector<Column> seq_columns(const RowChunk& chunk) {
    constexpr std::size_t kWidth = Nibbles<2>::kCapacity * kFlagWidth;
    Columns<Sequence> table(chunk);
    table.add_row_number("photon");
    table.add("points", "", [](const Sequence& seq) { return seq.history.size(); });
    table.add_text("history", kWidth, [](const Sequence& seq) { return history_label(seq.history); });
    table.add_text("boundaries", kWidth, [](const Sequence& seq) {
        std::string text;
        for (std::uint32_t k = 0, size = seq.history.size(); k < size; ++k)
            text += fmt::format("{}{}", k > 0 ? " " : "", seq.boundaries[k]);
        return text;
    });
    return table.take();
}

template <class Number>
std::vector<Column> draw_columns(const RowChunk& chunk, const char* name) {
    Columns<Single<Number>> table(chunk, DrawLabels::kCapacity);
    table.add_row_number("photon");
    table.add_point_number("draw");
    table.add(name, "", &Single<Number>::value);
    return table.take();
}

std::vector<Column> tag_columns(RowChunk chunk) {
    std::vector<std::uint32_t> labels;
    for (const std::byte pair : chunk.bytes) labels.insert(labels.end(), {unsigned(pair) & 15, unsigned(pair) >> 4});
    chunk.bytes = std::as_bytes(std::span(labels));
    return draw_columns<std::uint32_t>(chunk, "label");
}

std::vector<Column> count_columns(const RowChunk& chunk, const char* row, const char* value) {
    Columns<Single<std::int32_t>> table(chunk);
    table.add_row_number(row);
    table.add(value, "", &Single<std::int32_t>::value);
    return table.take();
}

std::vector<Column> domain_columns(const RowChunk& chunk) {
    struct Pair {
        Domain scales;
        std::uint32_t sizes[16];
    };
    Columns<Pair> table(chunk);
    constexpr const char* kNames[] = {"x", "y", "z", "time", "px", "py", "pz", "wavelength"};
    constexpr const char* kUnits[] = {"mm", "mm", "mm", "ns", "", "", "", "nm"};
    for (int k = 0; k < 8; ++k) {
        table.add(fmt::format("{}_centre", kNames[k]), kUnits[k],
                  [k](const Pair& pair) { return (k < 4 ? pair.scales.centre : pair.scales.light_centre)[k % 4]; });
        table.add(fmt::format("{}_extent", kNames[k]), kUnits[k],
                  [k](const Pair& pair) { return (k < 4 ? pair.scales.extent : pair.scales.light_extent)[k % 4]; });
    }
    constexpr std::pair<const char*, int> kSizes[] = {
        {"max_genstep", 0}, {"max_photon", 1}, {"max_bounce", 2}, {"max_record", 4}, {"max_rec", 5},
        {"max_seq", 6},     {"gensteps", 8},   {"seeds", 9},      {"photons", 10},   {"hits", 11},
        {"records", 12},    {"recs", 13},      {"seqs", 14}};
    for (const auto& [name, word] : kSizes)
        table.add(name, "", [at = word](const Pair& pair) { return pair.sizes[at]; });
    return table.take();
}

}  // namespace

std::vector<Column> unpack_columns(const RowChunk& chunk) {
    switch (chunk.array) {
        case Array::genstep: return genstep_columns(chunk);
        case Array::seed: return count_columns(chunk, "photon", "genstep");
        case Array::photonlite:
        case Array::hitlite:
        case Array::hitlitemerged: return lite_columns(chunk);
        case Array::rec: return rec_columns(chunk);
        case Array::domain: return domain_columns(chunk);
        case Array::seq: return seq_columns(chunk);
        case Array::seqnib: return count_columns(chunk, "photon", "points");
        case Array::seqnib_table: return count_columns(chunk, "points", "photons");
        case Array::prd: return prd_columns(chunk);
        case Array::tag: return tag_columns(chunk);
        case Array::flat: return draw_columns<float>(chunk, "value");
        case Array::inphoton_time:
        case Array::photon_time:
        case Array::hit_time:
        case Array::hitmerged_time:
        case Array::record_time:
            throw InputError("{} is the column 'time' of the array that it is named after; export that",
                             name_of(chunk.array));
        case Array::pulse:
        case Array::digit:
        case Array::waveform: return response_columns(chunk);
        case Array::simtrace: return simtrace_columns(chunk);
        default: return photon_columns(chunk);
    }
}

}  // namespace lucerna
