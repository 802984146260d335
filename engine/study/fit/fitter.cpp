// The iterations of a fit: short runs until the steps are as small as their noise, and then a long one.
#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "study/fit/derivatives.hpp"
#include "study/fit/linear_step.hpp"
#include "study/fit/measurement.hpp"
#include "study/fit/verdict.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kMaxIterations = 40, kMaxLongRuns = 6;
/// Each of an iteration's two runs has at least so many hits. While the fit still seeks it has at most so many, and
/// this many times more whenever the steps have become small.
constexpr double kLeastHits = 1e4, kFirstSeekingHits = 1e5, kRunGrowth = 10;
/// While it seeks, a positive parameter is held to about this part of its value.
constexpr double kDamping = 0.5;
/// A joined bin has so many hits in each run, and expects so many in the data.
constexpr double kRunHitsInBin = 50, kDataHitsInBin = 5;
/// In one step a parameter changes by at most this in its logarithm, a place by so many of its finite steps, and a
/// chance goes at most so far of its way to 1.
constexpr double kLargestLogStep = 0.5, kLargestSignedStep = 20, kFurthestToLimit = 0.7;

/// A finite step whose differences are mostly noise grows by this factor, at most so many times.
constexpr double kStepGrowth = 3;
constexpr int kMaxStepGrowths = 2;

/// A positive parameter that is below this part of its error is held.
constexpr double kZeroInErrors = 0.3;

double sum_of(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

class Fitter {
public:
    Fitter(const Simulation& simulation, const FitOptions& options, Progress& progress)
        : options_(options),
          progress_(progress),
          given_(with_sources_fixed(simulation, progress)),
          setup_(setup_for_derivatives(simulation, progress)),
          simulation_(simulation.fork()) {
        if (options.data.empty() || (options.free.empty() && options.normalisation == FitOptions::Normalisation::fixed))
            throw InputError("a fit needs data, and something free");
        if (!(options.dark >= 0 && options.jitter >= 0 && options.effort > 0))
            throw InputError("a fit's dark counts and jitter cannot be negative, and its effort must be above 0");
        for (const Measurement& measurement : options.data) {
            counts_.push_back(counts_of(measurement, options, *simulation.scene()));
            sets_.emplace_back();
        }
        if (options.own_efficiencies && counts_.size() == 1 && counts_[0].times.size() == 1)
            throw InputError(
                "with one count a sensor, their own efficiencies would fit any data; give several source settings, or "
                "bins of time");
        for (const Parameter& parameter : options.free) add_parameter(simulation, parameter);
        add_normalisations();
        if (result_.parameters.empty())
            throw InputError("the sensors' own efficiencies take in the normalisation, so nothing is free; free a key");
    }

    FitResult run(const std::function<void(const FitResult&)>& show) {
        run_pilots();
        bool is_long = false;
        for (std::size_t long_runs = 0;
             !result_.converged && result_.iterations < kMaxIterations && long_runs < kMaxLongRuns;) {
            ++result_.iterations;
            long_runs += is_long ? 1 : 0;
            const std::vector<FitBin> bins = simulate(is_long);
            const LinearStep found = solve_step(bins, constraints(is_long), options_.own_efficiencies);
            const std::vector<FitResult::Value> before = result_.parameters;
            const bool is_small = take_step(found, is_long) && !widen_steps(bins);
            result_.chi2 = is_small ? found.chi2_after : found.chi2;
            result_.ndf = found.ndf;
            result_.converged = is_long && is_small;
            is_long = is_long || (is_small && !lengthen_runs());
            undetermined_ = found.undetermined;
            find_pulls(before);
            if (show) show(result_);
        }
        result_.setup = with_values(given_);
        add_verdict(result_, undetermined_, options_.own_efficiencies);
        return result_;
    }

private:
    /// What is known of one measurement.
    struct Set {
        double data_multiple = 1;  ///< of the setup's light
        std::optional<std::size_t> normalisation;
        std::vector<double> hits;  ///< in each bin for the setup's light once, from the last iteration
        double multiple = 1;       ///< of each of the last two runs
        std::array<Derivatives, 2> runs;
    };

    void add_parameter(const Simulation& simulation, const Parameter& parameter) {
        if (std::ranges::count(result_.parameters, parameter.key, &FitResult::Value::key) > 0)
            throw InputError("{} is freed twice", parameter.key);
        const double start = parameter.start ? *parameter.start : value_of(simulation, parameter.key);
        if (start < parameter.low.value_or(start) || start > parameter.high.value_or(start))
            throw InputError("{} starts at {}, outside its bounds; give it a start within them", parameter.key, start);
        if (parameter.prior && !((*parameter.prior)[1] > 0))
            throw InputError("{}: its prior needs a deviation above 0", parameter.key);
        result_.parameters.push_back({parameter.key, start});
    }

    void add_normalisations() {
        using enum FitOptions::Normalisation;
        for (std::size_t i = 0; i < sets_.size() && options_.normalisation != fixed; ++i) {
            const bool is_own = options_.normalisation == each && sets_.size() > 1;
            if (options_.own_efficiencies && (i == 0 || !is_own)) continue;
            if (is_own || i == 0)
                result_.parameters.push_back({is_own ? fmt::format("normalisation.{}", i + 1) : "normalisation", 1});
            sets_[i].normalisation = result_.parameters.size() - 1;
        }
    }

    Settings with_values(Settings setup) const {
        for (std::size_t k = 0; k < options_.free.size(); ++k)
            setup = with_value(setup, options_.free[k].key, result_.parameters[k].value);
        return setup;
    }

    Settings setup_of(std::size_t set) const {
        Settings setup = setup_;
        for (const std::string& assignment : options_.data[set].settings) set_key(setup, assignment);
        return with_values(setup);
    }

    /// Far from the setup's own, with which the data may have been simulated.
    std::uint64_t next_seed() {
        const RandomBlock bits = philox({++runs_, 0xf17, 0, 0}, setup_.run.seed);
        return (std::uint64_t(bits.a) << 32 | bits.b) >> 1;
    }

    /// They tell how much light to run, and where a free normalisation starts.
    void run_pilots() {
        std::vector<double> measured(result_.parameters.size()), expected(measured.size());
        for (std::size_t i = 0; i < sets_.size(); ++i) {
            const Settings setup = setup_of(i);
            find_methods(setup, i);
            Derivatives pilot;
            double multiple = possible_multiple(setup, 0.02);
            for (;; multiple = possible_multiple(setup, 10 * multiple)) {
                pilot = run_derivatives(simulation_, setup, {}, {counts_[i].times}, {multiple, next_seed()}, progress_);
                if (sum_of(pilot.hits.values) >= kLeastHits / 10 || pilot.photons >= 10'000'000 || multiple >= 1e5)
                    break;
            }
            Set& set = sets_[i];
            if (options_.data[i].photons)
                set.data_multiple = *options_.data[i].photons * multiple / double(pilot.photons);
            double seen = 0;
            for (std::size_t bin = 0; bin < counts_[i].hits.size(); ++bin) {
                set.hits.push_back(pilot.hits.values[bin] / multiple);
                if (std::isnan(counts_[i].hits[bin])) continue;
                seen += set.hits[bin] * set.data_multiple;
                if (set.normalisation) measured[*set.normalisation] += counts_[i].hits[bin] - counts_[i].dark[bin];
            }
            if (seen == 0)
                throw InputError(
                    "{}: none of {} photons reached its sensors and times; check the source, or start from other "
                    "values",
                    options_.data[i].name, pilot.photons);
            if (set.normalisation) expected[*set.normalisation] += seen;
        }
        for (std::size_t k = options_.free.size(); k < measured.size(); ++k)
            result_.parameters[k].value = max(measured[k], 1.0) / expected[k];
    }

    void find_methods(const Settings& setup, std::size_t set) {
        simulation_.update(setup);
        methods_.clear();
        step_growths_.resize(options_.free.size());
        for (std::size_t k = 0; k < options_.free.size(); ++k) {
            methods_.push_back(method_for(simulation_, options_.free[k], result_.parameters[k].value,
                                          counts_[set].times.edges.size() > 1));
            methods_.back().step *= std::pow(kStepGrowth, step_growths_[k]);
        }
    }

    /// Returns whether any grew. What the two runs' differences share is signal, and the rest is noise.
    bool widen_steps(std::span<const FitBin> bins) {
        bool grew = false;
        for (std::size_t k = 0; k < methods_.size(); ++k) {
            if (methods_[k].by_score || options_.free[k].step || step_growths_[k] == kMaxStepGrowths) continue;
            double signal = 0, noise = 0;
            for (const FitBin& bin : bins) {
                const auto& [a, b] = bin.runs;
                const double weight = 1 / max(bin.dark + (a.signal + b.signal) / 2, 1e-3);
                signal += weight * a.slopes[k] * b.slopes[k];
                noise += weight * square(a.slopes[k] - b.slopes[k]) / 2;
            }
            if (noise <= signal) continue;
            ++step_growths_[k];
            grew = true;
        }
        return grew;
    }

    /// Returns false if the next would be as long as the data are.
    bool lengthen_runs() { return (seeking_hits_ *= kRunGrowth) < most_measured_; }

    /// What the data have for each hit of the setup's light.
    double weight_of(const Set& set) const {
        return set.data_multiple * (set.normalisation ? result_.parameters[*set.normalisation].value : 1);
    }

    std::vector<FitBin> simulate(bool is_long) {
        std::vector<std::vector<double>> fill(sets_.size());
        result_.warnings.clear();
        for (std::size_t i = 0; i < sets_.size(); ++i) {
            Set& set = sets_[i];
            const Settings setup = setup_of(i);
            const double hits = max(sum_of(set.hits), 1e-9);
            double measured = 0;
            for (const double count : counts_[i].hits) measured += std::isnan(count) ? 0 : count;
            const double wanted = is_long ? options_.effort * measured / 2 : min(measured / 2, seeking_hits_);
            most_measured_ = max(most_measured_, measured);
            set.multiple = possible_multiple(setup, max(wanted, kLeastHits) / hits);
            // The bins are joined by the iteration before, so that they do not follow this one's noise.
            for (std::size_t bin = 0; bin < set.hits.size(); ++bin)
                fill[i].push_back(set.hits[bin] * min(set.multiple / kRunHitsInBin, measured / hits / kDataHitsInBin));
            find_methods(setup, i);
            for (Derivatives& run : set.runs)
                run = run_derivatives(simulation_, setup, methods_, {counts_[i].times}, {set.multiple, next_seed()},
                                      progress_);
            for (std::size_t bin = 0; bin < set.hits.size(); ++bin)
                set.hits[bin] = (set.runs[0].hits.values[bin] + set.runs[1].hits.values[bin]) / 2 / set.multiple;
            result_.warnings.insert(result_.warnings.end(), set.runs[0].warnings.begin(), set.runs[0].warnings.end());
        }
        std::vector<FitBin> bins;
        const std::vector<JoinedBins> joined =
            join_bins(*simulation_.scene(), counts_, fill, options_.own_efficiencies);
        for (std::size_t i = 0; i < sets_.size(); ++i) {
            for (std::size_t k = 0; k < joined[i].bins.size(); ++k) {
                bins.push_back(bin_of(i, joined[i].bins[k]));
                bins.back().sensor_group = joined[i].sensor_groups[k];
            }
        }
        return bins;
    }

    FitBin bin_of(std::size_t index, std::span<const std::size_t> members) const {
        const Set& set = sets_[index];
        const double scale = weight_of(set) / set.multiple;
        FitBin bin;
        for (const std::size_t member : members) {
            bin.hits += counts_[index].hits[member];
            bin.dark += counts_[index].dark[member];
        }
        for (std::size_t run = 0; run < 2; ++run) {
            Prediction& prediction = bin.runs[run];
            prediction.slopes.resize(result_.parameters.size());
            for (const std::size_t member : members) {
                prediction.signal += scale * set.runs[run].hits.values[member];
                prediction.variance += square(scale * set.runs[run].hits.errors[member]);
                for (std::size_t k = 0; k < options_.free.size(); ++k)
                    prediction.slopes[k] += scale * set.runs[run].by[k].values[member];
            }
            if (set.normalisation)
                prediction.slopes[*set.normalisation] =
                    prediction.signal / result_.parameters[*set.normalisation].value;
        }
        return bin;
    }

    /// A chance ends at 1, unless the user's bound says otherwise.
    std::pair<double, double> bounds_of(std::size_t k) const {
        if (k >= options_.free.size()) return {0, HUGE_VAL};
        const double limit =
            result_.parameters[k].value <= methods_[k].limit * (1 + 1e-9) ? methods_[k].limit : HUGE_VAL;
        return {options_.free[k].low.value_or(-HUGE_VAL), options_.free[k].high.value_or(limit)};
    }

    /// A length or a chance never reaches 0, and would otherwise go on falling towards it.
    bool is_as_good_as_zero(std::size_t k) const {
        const FitResult::Value& parameter = result_.parameters[k];
        return k < methods_.size() && !methods_[k].is_signed && result_.iterations > 1 &&
               parameter.value < kZeroInErrors * parameter.error &&
               std::ranges::none_of(
                   undetermined_, [&](const auto& members) { return std::ranges::count(members, k) > 0; });
    }

    std::vector<Constraint> constraints(bool is_long) const {
        std::vector<Constraint> all;
        for (const FitResult::Value& parameter : result_.parameters) {
            const std::size_t k = all.size();
            const auto [low, high] = bounds_of(k);
            const bool may_rise = parameter.value < high * (1 - std::copysign(1e-9, high));
            Constraint& one = all.emplace_back(0, 0, may_rise, parameter.value > low && !is_as_good_as_zero(k));
            if (k >= options_.free.size()) continue;
            if (const auto& prior = options_.free[k].prior) {
                one.prior_weight = 1 / square((*prior)[1]);
                one.prior_offset = (*prior)[0] - parameter.value;
            } else if (!is_long && !methods_[k].is_signed) {
                // A parameter that short runs can hardly see would otherwise wander with their noise.
                one.prior_weight = 1 / square(kDamping * parameter.value);
            }
        }
        return all;
    }

    /// Returns whether the step was small enough for the model to be taken as linear.
    bool take_step(const LinearStep& found, bool is_long) {
        const auto is_signed = [&](std::size_t k) { return k < methods_.size() && methods_[k].is_signed; };
        double fraction = 1;
        bool is_small = true;
        for (std::size_t k = 0; k < found.step.size(); ++k) {
            const double value = result_.parameters[k].value, step = std::fabs(found.step[k]),
                         error = std::sqrt(found.covariance[k][k]);
            fraction = min(fraction, (is_signed(k) ? kLargestSignedStep * methods_[k].step : kLargestLogStep * value) /
                                         max(step, 1e-300));
            const double room = k < methods_.size() && value < methods_[k].limit ? methods_[k].limit - value : HUGE_VAL;
            if (found.step[k] > 0 && room > error) fraction = min(fraction, kFurthestToLimit * room / step);
            // The error of a linear step goes as its square, over the scale on which the model bends.
            const double scale = is_signed(k) ? kLargestSignedStep * methods_[k].step : min(value, max(room, error));
            is_small = is_small && (square(step) / scale < 0.1 * error || step < (is_long ? 1 : 2) * error);
        }
        std::vector<std::pair<double, double>> bounds;
        for (std::size_t k = 0; k < found.step.size(); ++k) bounds.push_back(bounds_of(k));
        for (std::size_t k = 0; k < found.step.size(); ++k) {
            FitResult::Value& parameter = result_.parameters[k];
            const double step = fraction * found.step[k];
            // Far from the data, light follows the logarithm of a length better than the length.
            const bool is_linear = is_signed(k) || is_small || std::isfinite(bounds[k].second);
            const double moved =
                is_linear ? parameter.value + step : parameter.value * std::exp(step / parameter.value);
            parameter.value = clamp(moved, bounds[k].first, bounds[k].second);
            parameter.error = std::sqrt(found.covariance[k][k]);
            parameter.simulation_error = found.simulation_errors[k];
            parameter.is_at_bound =
                parameter.value != moved || (step == 0 && (is_as_good_as_zero(k) || moved <= bounds[k].first ||
                                                           moved >= bounds[k].second * (1 - 1e-9)));
        }
        result_.covariance = found.covariance;
        return is_small && fraction == 1;
    }

    /// Of each sensor, at the values after the step.
    void find_pulls(const std::vector<FitResult::Value>& before) {
        const std::vector<FitResult::Value> after = std::exchange(result_.parameters, before);
        std::vector<SensorPrediction> sensors;
        for (std::size_t i = 0; i < sets_.size(); ++i) {
            const std::size_t times = counts_[i].times.size();
            for (std::size_t row = 0; const std::uint32_t id : sets_[i].runs[0].sensor_ids) {
                std::vector<std::size_t> members(times);
                std::iota(members.begin(), members.end(), times * row++);
                std::erase_if(members, [&](std::size_t bin) { return std::isnan(counts_[i].hits[bin]); });
                if (members.empty()) continue;
                const FitBin bin = bin_of(i, members);
                SensorPrediction& sensor = sensors.emplace_back(i, id, bin.hits, bin.dark);
                for (const Prediction& run : bin.runs) {
                    sensor.signal += run.signal / 2;
                    sensor.variance += run.variance / 4;
                    for (std::size_t k = 0; k < after.size(); ++k)
                        sensor.signal += run.slopes[k] * (after[k].value - before[k].value) / 2;
                }
            }
        }
        result_.parameters = after;
        result_.pulls = pulls_of(sensors, options_.own_efficiencies);
    }

    const FitOptions& options_;
    Progress& progress_;
    Settings given_, setup_;
    Simulation simulation_;
    std::vector<Counts> counts_;
    std::vector<Set> sets_;
    std::vector<Method> methods_;
    std::vector<int> step_growths_;
    std::vector<std::vector<std::size_t>> undetermined_;
    std::uint32_t runs_ = 0;
    double seeking_hits_ = kFirstSeekingHits, most_measured_ = 0;
    FitResult result_;
};

}  // namespace

FitResult fit(const Simulation& simulation, const FitOptions& options, Progress& progress,
              const std::function<void(const FitResult&)>& show) {
    return Fitter(simulation, options, progress).run(show);
}

}  // namespace lucerna
