#include "source/step_events.hpp"

#include <fmt/ranges.h>

#include <map>

#include "core/error.hpp"
#include "source/survey.hpp"

namespace lucerna {
namespace {

using StepsByEvent = std::map<std::uint32_t, std::vector<ChargedStep>>;

struct MaterialUse {
    std::size_t steps = 0;
    double energy_mev = 0;
    std::int32_t pdg_code = 0;
};

std::string describe_use(std::uint32_t material, const MaterialUse& use, const Survey& survey, const Yields& yields) {
    std::vector<std::string> parts{yields.describe_cerenkov(material),
                                   yields.describe_scintillation(material, use.pdg_code)};
    std::erase(parts, "");
    if (parts.empty()) parts.emplace_back("no light");
    return fmt::format("  {}: {} steps, {:.5g} MeV; {}", survey.material_name(material), use.steps, use.energy_mev,
                       fmt::join(parts, "; "));
}

StepsByEvent gather_events(const StepReader& steps, const Survey& survey, const Yields& yields,
                           std::vector<std::string>& notes) {
    StepsByEvent events;
    std::map<std::uint32_t, MaterialUse> uses;
    for (std::size_t row = 0; row < steps.rows(); ++row) {
        ChargedStep step = steps.step(row);
        const std::uint32_t volume = survey.volume_at(0.5 * (step.start + step.end));
        if (volume == kNone)
            throw InputError("{}: this step lies outside the world; positions are in mm", steps.place_of(row));
        step.material = survey.material_of(volume);
        if (!yields.can_make_given_photons(step)) {
            throw InputError(
                "{}: this step has a photon count, but cannot make that light in {}; check that it was made with this "
                "geometry",
                steps.place_of(row), survey.describe(volume));
        }
        if (!(yields.mean_cerenkov(step) + yields.mean_scintillation(step) <= double(kMaxPhotons))) {
            throw InputError("{}: this step makes more photons than an event can number; energies are in MeV",
                             steps.place_of(row));
        }
        MaterialUse& use = uses[step.material];
        use = {use.steps + 1, use.energy_mev + step.energy_mev, use.steps == 0 ? step.pdg_code : use.pdg_code};
        events[steps.event(row)].push_back(step);
    }
    notes.push_back(fmt::format("Source: {} steps in {} event{}, from {}", steps.rows(), events.size(),
                                events.size() == 1 ? "" : "s", steps.name()));
    for (const auto& [material, use] : uses) notes.push_back(describe_use(material, use, survey, yields));
    if (const std::vector<std::string> unused = steps.unused_columns(); !unused.empty())
        notes.push_back(fmt::format("  columns that are not used: {}", fmt::join(unused, ", ")));
    return events;
}

}  // namespace

EventSource events_of_steps(const StepReader& steps, const Scene& scene, const OpticsOptions& options,
                            const Progress& progress) {
    EventSource source;
    const auto yields = std::make_shared<const Yields>(scene.detector(), options.scintillation_rise);
    const auto events =
        std::make_shared<const StepsByEvent>(gather_events(steps, Survey(scene, progress), *yields, source.notes));
    source.numbers.emplace();
    for (const auto& [number, its_steps] : *events) source.numbers->push_back(number);
    source.make = [yields, events](std::uint64_t seed, std::uint32_t number) {
        EventInput input{.number = number};
        CountRandom random = count_random(seed, number);
        for (const ChargedStep& step : events->at(number)) yields->add_gensteps(step, random, input);
        return input;
    };
    return source;
}

}  // namespace lucerna
