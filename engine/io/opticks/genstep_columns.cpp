#include <algorithm>
#include <limits>

#include "io/opticks/columns.hpp"
#include "source/genstep.hpp"
#include "source/source_genstep.hpp"

namespace lucerna {
namespace {

enum Kind : unsigned {
    torch = 1,
    params = 2,
    cerenkov = 4,
    scintillation = 8,
    frame = 16,
    light = torch | params,
    step = cerenkov | scintillation,
};

struct Field {
    const char *name, *unit;
    unsigned kinds;
    int word;  ///< of the body, which starts at row 1
};

// clang-format off
constexpr Field kReals[] = {
    {"x", "mm", light | step | frame, 0}, {"y", "mm", light | step | frame, 1}, {"z", "mm", light | step | frame, 2},
    {"time", "ns", light | step, 3},
    {"dx", "", light, 4}, {"dy", "", light, 5}, {"dz", "", light, 6}, {"wavelength", "nm", light, 11},
    {"zenith_0", "", torch, 12}, {"zenith_1", "", torch, 13}, {"azimuth_0", "", torch, 14},
    {"azimuth_1", "", torch, 15}, {"radius", "mm", torch, 16}, {"distance", "", torch, 17},
    {"step_x", "mm", step, 4}, {"step_y", "mm", step, 5}, {"step_z", "mm", step, 6}, {"step_length", "mm", step, 7},
    {"charge", "e", step, 9}, {"speed", "mm/ns", step, 11},
    {"inverse_beta", "", cerenkov, 12}, {"wavelength_min", "nm", cerenkov, 13}, {"wavelength_max", "nm", cerenkov, 14},
    {"max_sin2", "", cerenkov, 16}, {"start_yield", "", cerenkov, 17}, {"end_yield", "", cerenkov, 18},
    {"end_speed", "mm/ns", cerenkov, 19},
    {"decay_time", "ns", scintillation, 16},
    {"shift_x", "mm", frame, 16}, {"shift_y", "mm", frame, 17}, {"shift_z", "mm", frame, 18}};
// clang-format on
constexpr Field kIntegers[] = {{"shape", "", torch, 19}, {"pdg", "", step, 8}, {"component", "", scintillation, 12}};

unsigned kind_of(Gencode code) {
    switch (code) {
        case Gencode::torch: return torch;
        case Gencode::light_source: return params;
        case Gencode::cerenkov:
        case Gencode::cerenkov_modified: return cerenkov;
        case Gencode::scintillation:
        case Gencode::scintillation_r4695: return scintillation;
        case Gencode::frame: return frame;
        default: return 0;
    }
}

/// A source genstep is read as the torch with the same fields.
template <class Number>
Number value_of(Genstep genstep, const Field& field) {
    if ((kind_of(genstep.code) & field.kinds) == 0) return std::numeric_limits<Number>::quiet_NaN();  // 0 if integer
    if (genstep.code == Gencode::light_source) {
        const auto body = genstep.as<SourceGenstep>();
        genstep = make_genstep(
            Gencode::torch, 0,
            Torch{.centre = body.centre.hi, .time = body.time, .direction = body.axis, .wavelength = body.wavelength});
    }
    return std::bit_cast<Number>(genstep.body[field.word]);
}

}  // namespace

std::vector<Column> genstep_columns(const RowChunk& chunk) {
    const std::span gensteps(reinterpret_cast<const Genstep*>(chunk.bytes.data()),
                             chunk.bytes.size() / sizeof(Genstep));
    std::vector<Column> columns;
    const auto add = [&](const char* name, const char* unit, const auto& get) {
        std::vector<decltype(get(gensteps[0]))> values(gensteps.size());
        std::ranges::transform(gensteps, values.begin(), get);
        columns.push_back({name, unit, std::move(values)});
    };
    add("genstep", "", [&](const Genstep& one) { return std::uint64_t(chunk.first + (&one - gensteps.data())); });
    add("code", "", [](const Genstep& one) { return std::uint32_t(one.code); });
    add("track", "", [](const Genstep& one) { return one.track; });
    add("material_line", "", [](const Genstep& one) { return one.material_line; });
    add("photons", "", [](const Genstep& one) { return one.count; });
    for (const Field& field : kReals)
        add(field.name, field.unit, [&](const Genstep& one) { return value_of<float>(one, field); });
    for (const Field& field : kIntegers)
        add(field.name, field.unit, [&](const Genstep& one) { return value_of<std::int32_t>(one, field); });
    return columns;
}

}  // namespace lucerna
