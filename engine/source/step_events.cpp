#include "source/step_events.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "core/error.hpp"
#include "source/step_store.hpp"
#include "source/survey.hpp"

namespace lucerna {
namespace {

/// In Geant4, multiple scattering makes the steps of electrons that are slowing about a third longer than their chords.
constexpr double kElectronPathExcess = 0.3;
/// A table is refused if its chords would lose more of its light than this.
constexpr double kTolerableLoss = 0.03;

struct MaterialUse {
    std::size_t steps = 0;
    double energy_mev = 0;
    std::set<std::int32_t> particles;  ///< the first few
};

bool is_slowing_electron(const ChargedStep& step) {
    const std::optional<double> mass = implied_mass(step);
    return mass && (step.pdg_code != 0 ? std::abs(step.pdg_code) == 11 : *mass < 5);
}

/// Whether it cannot be an electron, a muon or a gamma, whose yields are all one.
bool is_heavy(const ChargedStep& step) {
    if (step.charge == 0) return step.energy_mev > 0 && step.beta > 0 && step.beta < 0.99;
    return std::fabs(step.charge) > 1.5 || (step.charge > 0 && implied_mass(step) > 700.0);
}

/// Checks steps and finds their materials, and keeps sums for the notes.
class StepChecker {
public:
    StepChecker(const Scene& scene, const Yields& yields, const Progress& progress)
        : survey_(scene, progress), yields_(yields) {}

    /// Its complaints do not name the row.
    void check(ChargedStep& step) {
        const std::uint32_t volume = survey_.volume_at(0.5 * (step.start + step.end));
        if (volume == kNone) throw InputError("this step lies outside the world; positions are in mm");
        step.material = survey_.material_of(volume);
        if (!yields_.can_make_given_photons(step)) {
            throw InputError(
                "this step has a photon count, but cannot make that light in {}; check that it was made with this "
                "geometry",
                survey_.describe(volume));
        }
        const bool counted = step.photons || step.scintillation_photons;
        if (step.pdg_code == 0 && !counted && yields_.depends_on_particle(step.material) && is_heavy(step)) {
            throw InputError(
                "this step is of a heavy particle, and the yield of {} depends on which; add the column pdg, or set "
                "physics.scintillation=plain",
                survey_.material_name(step.material));
        }
        const double radiated = yields_.mean_cerenkov(step), light = radiated + yields_.mean_scintillation(step);
        if (!(light <= double(kMaxPhotons)))
            throw InputError("this step makes more photons than an event can number; energies are in MeV");

        light_ += light;
        if (!step.true_path && !step.photons && !step.cerenkov_photons && is_slowing_electron(step))
            lost_ += kElectronPathExcess * radiated;
        MaterialUse& use = uses_[step.material];
        ++use.steps;
        use.energy_mev += step.energy_mev;
        if (use.particles.size() < 16) use.particles.insert(step.pdg_code);
    }

    void refuse_chords(const std::string& name) const {
        if (lost_ <= kTolerableLoss * (light_ + lost_)) return;
        throw InputError(
            "{}: it has electrons that slow down, whose true paths are longer than their chords, so about {:.0f}% of "
            "the "
            "light would be lost; add the column length, from G4Step::GetStepLength(), and best beta0 and beta1 too",
            name, 100 * lost_ / (light_ + lost_));
    }

    void describe(std::vector<std::string>& notes) const {
        for (const auto& [material, use] : uses_) {
            std::vector<std::string> parts{yields_.describe_cerenkov(material)};
            for (const std::int32_t particle : use.particles) {
                std::string part = yields_.describe_scintillation(material, particle);
                if (std::ranges::count(parts, part) == 0) parts.push_back(std::move(part));
            }
            std::erase(parts, "");
            if (parts.empty()) parts.emplace_back("no light");
            notes.push_back(fmt::format("  {}: {} steps, {:.5g} MeV; {}", survey_.material_name(material), use.steps,
                                        use.energy_mev, fmt::join(parts, "; ")));
        }
    }

private:
    Survey survey_;
    const Yields& yields_;
    std::map<std::uint32_t, MaterialUse> uses_;
    double light_ = 0, lost_ = 0;
};

EventVertex vertex_of(const std::vector<ChargedStep>& steps) {
    const ChargedStep& first = steps.front();
    EventVertex vertex{.position = first.start, .time = first.start_time, .energy_mev = 0};
    if (first.end != first.start) vertex.direction = normalize(first.end - first.start);
    for (const ChargedStep& step : steps) vertex.energy_mev += step.energy_mev;
    return vertex;
}

}  // namespace

EventSource events_of_steps(const StepFiles& files, const Scene& scene, const OpticsOptions& options,
                            const Progress& progress) {
    const auto yields = std::make_shared<const Yields>(scene.detector(), options);
    const auto store = std::make_shared<StepStore>();
    StepChecker checker(scene, *yields, progress);
    std::set<std::string> unused, notes;
    std::uint64_t count = 0;
    for (std::size_t file = 0; file < files.count; ++file) {
        const std::unique_ptr<StepReader> reader = files.open(file);
        do {
            progress.check();
            for (std::size_t row = 0; row < reader->rows(); ++row, ++count) {
                ChargedStep step = reader->step(row);
                try {
                    checker.check(step);
                } catch (const InputError& error) {
                    throw InputError("{}: {}", reader->place_of(row), error.what());
                }
                store->add(reader->event(row), step);
            }
        } while (reader->read_next_piece());
        for (const std::string& column : reader->unused_columns()) unused.insert(column);
        for (const std::string& note : reader->notes()) notes.insert("  " + note);
    }
    checker.refuse_chords(files.name);
    store->sort(progress);

    EventSource source{.numbers = store->events()};
    const std::size_t events = store->events().size();
    source.notes.push_back(fmt::format("Source: {} steps in {} event{}, from {}{}", count, events,
                                       events == 1 ? "" : "s", files.name,
                                       files.count > 1 ? fmt::format(" ({} files)", files.count) : ""));
    source.notes.insert(source.notes.end(), notes.begin(), notes.end());
    checker.describe(source.notes);
    if (const std::string mode = yields->describe_mode(); !mode.empty()) source.notes.push_back(mode);
    if (!unused.empty())
        source.notes.push_back(fmt::format("  columns that are not used: {}", fmt::join(unused, ", ")));
    source.make = [yields, store](std::uint64_t seed, std::uint32_t number) {
        const std::vector<ChargedStep> steps = store->steps_of(number);
        EventInput input{.number = number, .vertex = vertex_of(steps)};
        CountRandom random = count_random(seed, number);
        for (const ChargedStep& step : steps) yields->add_gensteps(step, random, input);
        return input;
    };
    return source;
}

}  // namespace lucerna
