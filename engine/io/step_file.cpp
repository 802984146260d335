// A table of a particle's steps, as a Geant4 stepping action writes it.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/assets.hpp"
#include "io/csv.hpp"
#include "io/source_files.hpp"
#include "source/survey.hpp"
#include "source/yields.hpp"

namespace lucerna {
namespace {

using Column = std::optional<std::size_t>;
using Events = std::map<std::uint32_t, std::vector<ChargedStep>>;

constexpr std::string_view kColumnNames = "event,x0,y0,z0,t0,x1,y1,z1,t1,edep,beta,charge";

class StepTable {
public:
    explicit StepTable(const std::filesystem::path& file) : table_(read_file_or_example(file), file) {
        if (table_.has_header()) {
            find_columns();
        } else if (table_.columns() == 12 || table_.columns() == 13) {
            event_ = 0;
            ends_ = {1, 2, 3, 4, 5, 6, 7, 8};
            energy_ = 9;
            beta_ = 10;
            charge_ = 11;
            if (table_.columns() == 13) photons_ = 12;
        } else {
            throw InputError("{}: {} columns and no header; give {} and perhaps photons, or name them in a first row",
                             table_.place(0), table_.columns(), kColumnNames);
        }
        for (std::size_t i = 0; i < ends_.size(); ++i)
            scales_[i] = i % 4 == 3 ? table_.to_ns(ends_[i]) : table_.to_mm(ends_[i]);
        to_mev_ = energy_unit();
    }

    std::size_t rows() const { return table_.rows(); }
    void require(std::size_t row, bool holds, std::string_view problem) const {
        if (!holds) throw InputError("{}: {}", table_.place(row), problem);
    }

    std::uint32_t event(std::size_t row) const {
        return event_ ? std::uint32_t(whole(row, *event_, 0xffffffff, "the event number")) : 0;
    }

    ChargedStep step(std::size_t row) const {
        const auto end = [&](std::size_t i) { return scales_[i] * table_.number(row, ends_[i]); };
        ChargedStep step{{end(0), end(1), end(2)},
                         {end(4), end(5), end(6)},
                         end(3),
                         end(7),
                         to_mev_ * table_.number(row, energy_),
                         table_.number(row, beta_),
                         table_.number(row, charge_)};
        require(row, step.end_time >= step.start_time, "this step ends before it starts; check t0 and t1");
        require(row,
                max(max_abs(step.start), max_abs(step.end)) <= kLargestCoordinate &&
                    max(-step.start_time, step.end_time) < 1e30,
                "this step is beyond any world or time; units are mm and ns");
        require(row, step.energy_mev >= 0, "the deposited energy is negative");
        require(row, step.beta >= 0 && step.beta <= 1 + 1e-6, "beta must be from 0 to 1");
        step.beta = min(step.beta, 1.0);
        if (pdg_) step.pdg_code = std::int32_t(clamp(table_.number(row, *pdg_), -2e9, 2e9));
        step.photons = count(row, photons_);
        step.cerenkov_photons = count(row, cerenkov_);
        step.scintillation_photons = count(row, scintillation_);
        require(row, !step.photons || (!step.cerenkov_photons && !step.scintillation_photons),
                "give the photons of both kinds together, or of each, but not both ways");
        return step;
    }

    std::vector<std::string> unused_columns() const {
        std::vector<Column> used{event_, energy_, beta_, charge_, pdg_, photons_, cerenkov_, scintillation_};
        used.insert(used.end(), ends_.begin(), ends_.end());
        return table_.names_besides(used);
    }

private:
    std::size_t needed(std::initializer_list<std::string_view> names) const {
        if (const Column column = table_.find(names)) return *column;
        throw InputError("{}: no column is named '{}'; the header needs {}", table_.name(), *names.begin(),
                         kColumnNames);
    }

    void find_columns() {
        const int first = !table_.find({"x0"}) && table_.find({"x2"}) ? 1 : 0;
        for (int i = 0; i < 8; ++i) {
            const std::string axis(1, "xyzt"[i % 4]), end = i < 4 ? "start" : "end", point = i < 4 ? "pre" : "post";
            ends_[i] =
                needed({axis + std::to_string(first + i / 4), end + axis, axis + end, point + axis, axis + point});
        }
        energy_ = needed({"edep", "edepmev", "deposit", "energydeposit", "depositedenergy", "de", "energy"});
        beta_ = needed({"beta"});
        charge_ = needed({"charge", "q"});
        event_ = table_.find({"event", "eventid", "evt"});
        pdg_ = table_.find({"pdg", "pdgcode"});
        photons_ = table_.find({"photons", "nphotons", "numphotons", "photoncount", "count"});
        cerenkov_ = table_.find({"cerenkovphotons", "cherenkovphotons"});
        scintillation_ = table_.find({"scintillationphotons"});
    }

    double energy_unit() const {
        const std::string unit = lower_case(table_.unit(energy_));
        const std::map<std::string, double> units{{"", 1}, {"mev", 1}, {"kev", 1e-3}, {"ev", 1e-6}, {"gev", 1e3}};
        if (!units.contains(unit))
            throw InputError("{}: the energy is in '{}'; use MeV", table_.name(), table_.unit(energy_));
        return units.at(unit);
    }

    std::uint64_t whole(std::size_t row, std::size_t column, std::uint64_t most, std::string_view what) const {
        const double value = table_.number(row, column);
        if (value >= 0 && value <= double(most) && value == std::floor(value)) return std::uint64_t(value);
        throw InputError("{}: {} is {}; it must be a whole number from 0 to {}", table_.place(row), what, value, most);
    }

    std::optional<std::uint64_t> count(std::size_t row, Column column) const {
        if (!column || table_.is_empty(row, *column)) return std::nullopt;
        return whole(row, *column, kMaxPhotons, "the photon count");
    }

    NumberTable table_;
    std::array<std::size_t, 8> ends_{};  ///< x, y, z and t of the start, then of the end
    std::array<double, 8> scales_{};
    std::size_t energy_ = 0, beta_ = 0, charge_ = 0;
    Column event_, pdg_, photons_, cerenkov_, scintillation_;
    double to_mev_ = 1;
};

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

Events gather_events(const std::filesystem::path& file, const Survey& survey, const Yields& yields,
                     std::vector<std::string>& notes) {
    const StepTable table(file);
    Events events;
    std::map<std::uint32_t, MaterialUse> uses;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        ChargedStep step = table.step(row);
        const std::uint32_t volume = survey.volume_at(0.5 * (step.start + step.end));
        table.require(row, volume != kNone, "this step lies outside the world; positions are in mm");
        step.material = survey.material_of(volume);
        if (!yields.can_make_given_photons(step)) {
            table.require(row, false,
                          fmt::format("this step has a photon count, but cannot make that light in {}; check that it "
                                      "was made with this geometry",
                                      survey.describe(volume)));
        }
        table.require(row, yields.mean_cerenkov(step) + yields.mean_scintillation(step) <= double(kMaxPhotons),
                      "this step makes more photons than an event can number; energies are in MeV");
        MaterialUse& use = uses[step.material];
        use = {use.steps + 1, use.energy_mev + step.energy_mev, use.steps == 0 ? step.pdg_code : use.pdg_code};
        events[table.event(row)].push_back(step);
    }
    notes.push_back(fmt::format("Source: {} steps in {} event{}, from {}", table.rows(), events.size(),
                                events.size() == 1 ? "" : "s", file.native()));
    for (const auto& [material, use] : uses) notes.push_back(describe_use(material, use, survey, yields));
    if (const std::vector<std::string> unused = table.unused_columns(); !unused.empty()) {
        notes.push_back(fmt::format("  columns that are not used: {}", fmt::join(unused, ", ")));
    }
    return events;
}

}  // namespace

EventSeries read_steps(const Settings& setup, const Scene& scene, const Progress& progress) {
    const SourceFile& file = *setup.source.file;
    EventSeries series;
    const auto yields = std::make_shared<const Yields>(scene.detector(), setup.scene.optics.scintillation_rise);
    const auto events =
        std::make_shared<const Events>(gather_events(file.path, Survey(scene, progress), *yields, series.notes));

    const bool all = file.all_events && setup.events == 1;
    for (auto event = events->lower_bound(setup.first_event); event != events->end(); ++event) {
        if (all || series.numbers.size() < setup.events) series.numbers.push_back(event->first);
    }
    if (series.numbers.size() < setup.events) {
        throw InputError("{}: it has {} events from number {} on, not {}; ask for fewer", file.path.native(),
                         series.numbers.size(), setup.first_event, setup.events);
    }
    series.make = [yields, events, seed = setup.run.seed](std::uint32_t number) {
        EventInput input{.number = number};
        CountRandom random = count_random(seed, number);
        for (const ChargedStep& step : events->at(number)) yields->add_gensteps(step, random, input);
        return input;
    };
    return series;
}

}  // namespace lucerna
