#include "source/plan.hpp"

#include "core/error.hpp"
#include "source/aim.hpp"
#include "source/automatic.hpp"
#include "source/genstep_builder.hpp"
#include "source/torch.hpp"
#include "source/tracks.hpp"

namespace lucerna {
namespace {

using Kind = LightSource::Kind;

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
                       const Progress& progress)
    : yields_(scene.detector(), options.scintillation_rise) {
    const Survey survey(scene, progress);
    SourceTables tables;
    for (const Placed& placed : place_all(settings, survey)) {
        const LightSource& source = placed.source;
        notes_.push_back(fmt::format("S{}: {} {}", placed.label.substr(1), noun_of(source), placed.where));
        blaming(placed.label, [&] {
            if (source.kind == Kind::track || source.kind == Kind::deposit) {
                parts_.push_back({.steps = steps_of(source, survey, yields_, notes_)});
            } else if (source.kind == Kind::torch) {
                parts_.push_back({make_genstep(Gencode::torch, 0, source.torch), source.count});
                notes_.back() += fmt::format(", at {:g} nm", source.torch.wavelength);
            } else {
                const BuiltSource params = build_source_genstep(source, survey, tables);
                parts_.push_back({params.genstep, source.count});
                notes_.back() += ", " + params.colour;
            }
        });
    }
    tables_ = std::make_shared<const SourceTables>(std::move(tables));
}

EventInput SourcePlan::make(std::uint64_t seed, std::uint32_t event) const {
    EventInput input{.number = event, .source_tables = tables_};
    std::optional<CountRandom> random;
    for (std::uint32_t index = 0; index < parts_.size(); ++index) {
        const Part& part = parts_[index];
        const std::size_t first = input.gensteps.size();
        if (part.steps) {
            if (!random) random = count_random(seed, event);
            for (const ChargedStep& step : *part.steps) yields_.add_gensteps(step, *random, input);
        } else {
            input.add(part.genstep, part.count);
        }
        for (Genstep& genstep : std::span(input.gensteps).subspan(first)) genstep.track = index;
    }
    return input;
}

}  // namespace lucerna
