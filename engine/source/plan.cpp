#include "source/plan.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "source/aim.hpp"
#include "source/automatic.hpp"
#include "source/genstep_builder.hpp"
#include "source/particles.hpp"
#include "source/torch.hpp"
#include "source/tracks.hpp"

namespace lucerna {
namespace {

using Kind = LightSource::Kind;

const Progress kUnwatched;

struct Placed {
    LightSource source;
    std::string label;  ///< such as "source 2"
    std::string where;  ///< such as "at (0, 0, 0) mm in Water (volume Tank)"
};

/// Runs `work`, and names the source in any complaint.
template <class Work>
void blaming(const std::string& label, const Work& work) {
    try {
        work();
    } catch (const InputError& error) {
        throw InputError("{}: {}", label, error.what());
    }
}

void place(Placed& placed, const Survey& survey) {
    LightSource& source = placed.source;
    for (const Problem& problem : validate(source)) throw InputError("{} {}", problem.key, problem.text);
    if (source.kind == Kind::torch) {
        source.torch.direction = unit_vector(source.torch.direction);
        placed.where = fmt::format("at {} mm", format_point(to_double(source.torch.centre)));
        return;
    }
    if (source.kind == Kind::volume) {
        placed.where = fmt::format("filling '{}'", source.volume);
        return;
    }

    std::string reason;
    if (!source.each_event.volume.empty()) {
        // The notes and the colour are those of one of its points.
        SourceTables tables;
        const Fill fill = fill_volume(source.each_event.volume, survey, tables);
        source.position = to_double(point_in_copies<true>(survey.scene().host_view(),
                                                          {&tables.copies[fill.first], fill.count}, Random(0, 0, 0)));
        if (source.kind == Kind::automatic) source.kind = Kind::point;
    }
    if (source.kind == Kind::automatic) {
        const ChosenPoint chosen = choose_source_point(survey);
        source.kind = Kind::point;
        source.position = chosen.position;
        reason = ", " + chosen.reason;
    } else if (!source.aim.empty()) {
        take_aim(source, survey);
    }
    source.aim.clear();
    source.distance = 0;
    source.direction = uses(source, "direction") ? normalize(source.direction) : DVec3{0, 0, 1};

    const std::uint32_t volume = survey.volume_at(source.position, source.direction);
    if (volume == kNone) {
        const Bounds& world = survey.scene().geometry().bounds(survey.scene().detector().world);
        throw InputError(
            "its position {} lies outside the world of {}, which reaches from {} to {}; positions are in mm",
            format_point(source.position), survey.scene().detector().file, format_point(world.low),
            format_point(world.high));
    }
    if (reason.empty() && source.kind != Kind::track && !survey.is_optical(survey.material_of(volume))) {
        reason = ", which has no RINDEX, so light cannot leave it";
    }
    placed.where = fmt::format("at {} mm in {}{}", format_point(source.position), survey.describe(volume), reason);
    if (uses(source, "direction")) placed.where += fmt::format(", towards {}", format_point(source.direction, 3));
}

std::vector<Placed> place_all(const SourceSettings& settings, const Survey& survey) {
    std::vector<LightSource> sources = settings.sources;
    if (sources.empty()) sources.push_back({.kind = Kind::automatic});
    std::vector<Placed> all;
    for (const LightSource& source : sources) {
        const std::string label = !source.name.empty() ? fmt::format("source '{}'", source.name)
                                  : sources.size() > 1 ? fmt::format("source {}", all.size() + 1)
                                                       : "source";
        Placed& placed = all.emplace_back(source, label);
        blaming(label, [&] { place(placed, survey); });
    }
    return all;
}

bool varies(const LightSource& source) { return source.each_event != EventVariation{}; }

std::string describe_variation(const EventVariation& each) {
    std::vector<std::string> parts;
    if (!each.volume.empty()) parts.push_back(fmt::format("a position in '{}'", each.volume));
    if (each.box) parts.push_back(fmt::format("a position in a box of {} mm about that", format_point(*each.box)));
    if (each.radius > 0) parts.push_back(fmt::format("a position within {:g} mm of that", each.radius));
    constexpr std::array kDirections{"", "any direction", "a direction in a cone", "a cosmic ray's direction"};
    if (each.direction != EventVariation::Direction::fixed)
        parts.emplace_back(kDirections[std::size_t(each.direction)]);
    if (!each.energies_mev.empty())
        parts.push_back(
            fmt::format("an energy from {:g} to {:g} MeV", each.energies_mev.front(), each.energies_mev.back()));
    if (!each.table.empty()) parts.push_back(fmt::format("its row of {}", each.table.native()));
    return fmt::format("  but each event has {}", fmt::join(parts, ", "));
}

void check_row_suits(const EventRow& row, const LightSource& source) {
    const bool has_steps = source.kind == Kind::track || source.kind == Kind::deposit;
    const char* misfit = row.energy_mev && !has_steps                  ? "energy"
                         : row.count && has_steps                      ? "count"
                         : row.wavelength && has_steps                 ? "wavelength"
                         : row.direction && !uses(source, "direction") ? "dx"
                         : row.position && source.kind == Kind::volume ? "x"
                                                                       : nullptr;
    if (misfit == nullptr) return;
    throw InputError("{}: the column {} does not apply to a source of kind '{}'; remove it",
                     source.each_event.table.native(), misfit, kSourceKindNames[std::size_t(source.kind)]);
}

void apply(const EventRow& row, LightSource& source) {
    source.position = row.position.value_or(source.position);
    source.direction = row.direction.value_or(source.direction);
    source.time = row.time.value_or(source.time);
    source.wavelength = row.wavelength.value_or(source.wavelength);
    source.count = row.count.value_or(source.count);
    if (!row.energy_mev) return;
    source.energy_mev = *row.energy_mev;
    source.momentum_mev = std::sqrt(*row.energy_mev * (*row.energy_mev + 2 * find_particle(source.particle)->mass_mev));
}

EventVertex vertex_of(const LightSource& source) {
    if (source.kind == Kind::torch)
        return {to_double(source.torch.centre), to_double(source.torch.direction), source.torch.time};
    EventVertex vertex{.time = source.time};
    if (source.kind != Kind::volume) vertex.position = source.position;
    if (uses(source, "direction")) vertex.direction = source.direction;
    if (source.kind == Kind::deposit) vertex.energy_mev = source.energy_mev;
    if (source.kind != Kind::track) return vertex;
    const double mass = find_particle(source.particle)->mass_mev;
    vertex.energy_mev = square(source.momentum_mev) / (std::hypot(source.momentum_mev, mass) + mass);
    return vertex;
}

std::string noun_of(const LightSource& source) {
    switch (source.kind) {
        case Kind::point: return "an isotropic point";
        case Kind::volume: return "isotropic light";
        case Kind::track: return fmt::format("a track of {} with {:g} MeV/c", source.particle, source.momentum_mev);
        case Kind::deposit: return fmt::format("a deposit of {:g} MeV", source.energy_mev);
        case Kind::torch: return fmt::format("a {} torch", kTorchShapeNames[std::size_t(source.torch.shape) - 1]);
        default: return fmt::format("a {}", kSourceKindNames[std::size_t(source.kind)]);
    }
}

}  // namespace

std::vector<LightSource> place_sources(const SourceSettings& settings, const Scene& scene, const Progress& progress) {
    std::vector<LightSource> sources;
    if (settings.file) return sources;
    for (Placed& placed : place_all(settings, Survey(scene, progress))) sources.push_back(std::move(placed.source));
    return sources;
}

SourcePlan::SourcePlan(const SourceSettings& settings, const Scene& scene, const OpticsOptions& options,
                       const Progress& progress, std::vector<std::vector<EventRow>> tables)
    : scene_(scene), yields_(scene.detector(), options) {
    const Survey survey(scene, progress);
    SourceTables shared;
    bool has_steps = false;
    for (Placed& placed : place_all(settings, survey)) {
        notes_.push_back(fmt::format("S{}: {} {}", placed.label.substr(1), noun_of(placed.source), placed.where));
        Part& part = parts_.emplace_back(std::move(placed.source), placed.label);
        if (parts_.size() <= tables.size()) part.rows = std::move(tables[parts_.size() - 1]);
        blaming(part.label, [&] { build(part, survey, shared); });
        has_steps = has_steps || part.steps;
    }
    if (const std::string mode = yields_.describe_mode(); has_steps && !mode.empty()) notes_.push_back(mode);
    tables_ = std::make_shared<const SourceTables>(std::move(shared));
}

void SourcePlan::build(Part& part, const Survey& survey, SourceTables& tables) {
    const LightSource& source = part.source;
    if (source.kind == Kind::track || source.kind == Kind::deposit) {
        part.steps = steps_of(source, survey, yields_, &notes_);
    } else if (source.kind == Kind::torch) {
        part.genstep = make_genstep(Gencode::torch, 0, source.torch);
        notes_.back() += fmt::format(", at {:g} nm", source.torch.wavelength);
    } else {
        const BuiltSource built = build_source_genstep(source, survey, tables);
        part.genstep = built.genstep;
        notes_.back() += ", " + built.colour;
    }
    const EventVariation& each = source.each_event;
    const bool moves = each.box || each.radius > 0 || (!part.rows.empty() && part.rows[0].position);
    if (source.kind == Kind::deposit && !moves && !yields_.scintillates(part.steps->front())) {
        const ChargedStep& step = part.steps->front();
        const std::string yield = yields_.describe_scintillation(step.material, step.pdg_code);
        throw InputError("a deposit at {} mm makes no light in {}: {}; move it, or use a point source",
                         format_point(source.position), survey.material_name(step.material),
                         yield.empty() ? "that does not scintillate" : yield);
    }
    if (!each.volume.empty()) part.fill = fill_volume(each.volume, survey, tables);
    if (!part.rows.empty()) check_row_suits(part.rows[0], source);
    if (varies(source)) notes_.push_back(describe_variation(each));
}

LightSource SourcePlan::vary(const Part& part, Random random, std::uint32_t event) const {
    LightSource source = part.source;
    if (!part.rows.empty()) apply(part.rows[event % part.rows.size()], source);
    EventRow drawn = draw_event(source.each_event, source.position, source.direction, random);
    if (part.fill)
        drawn.position = to_double(
            point_in_copies<true>(scene_.host_view(), {&tables_->copies[part.fill->first], part.fill->count}, random));
    apply(drawn, source);
    if (source.kind != Kind::volume &&
        Survey(scene_, kUnwatched).volume_at(source.position, source.direction) == kNone) {
        throw InputError("{}: in event {} it lies at {}, outside the world; positions are in mm", part.label, event,
                         format_point(source.position));
    }
    return source;
}

void SourcePlan::add_light(const Part& part, const LightSource& source, std::optional<CountRandom>& random,
                           std::uint64_t seed, EventInput& input) const {
    if (part.steps) {
        if (!random) random = count_random(seed, input.number);
        const std::vector<ChargedStep> steps =
            varies(source) ? steps_of(source, Survey(scene_, kUnwatched), yields_, nullptr) : *part.steps;
        for (const ChargedStep& step : steps) yields_.add_gensteps(step, *random, input);
    } else if (source.kind == Kind::torch) {
        input.add(part.genstep, source.count);
    } else {
        auto params = part.genstep.as<SourceGenstep>();
        params.centre = to_wide(source.position);
        params.axis = to_float(source.direction);
        params.time = float(source.time);
        if (source.wavelength > 0) params.wavelength = float(source.wavelength);
        input.add(make_genstep(Gencode::light_source, 0, params), source.count,
                  GenstepSite{StartTime::at(source.time)});
    }
}

EventInput SourcePlan::make(std::uint64_t seed, std::uint32_t event) const {
    // Beyond the index of any photon, whose random numbers are drawn likewise.
    constexpr std::uint64_t kVariationStream = ~std::uint64_t{0} << 32;
    EventInput input{.number = event, .source_tables = tables_};
    std::optional<CountRandom> random;
    for (std::uint32_t index = 0; index < parts_.size(); ++index) {
        const Part& part = parts_[index];
        const std::size_t first = input.gensteps.size();
        const LightSource source =
            varies(part.source) ? vary(part, Random(seed, event, kVariationStream | index), event) : part.source;
        if (index == 0) input.vertex = vertex_of(source);
        add_light(part, source, random, seed, input);
        for (Genstep& genstep : std::span(input.gensteps).subspan(first)) genstep.track = index;
    }
    return input;
}

}  // namespace lucerna
