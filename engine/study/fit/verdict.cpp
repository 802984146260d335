#include "study/fit/verdict.hpp"

#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/math.hpp"
#include "study/statistics.hpp"

namespace lucerna {
namespace {

constexpr double kLeastProbability = 1e-3, kStrongCorrelation = 0.98, kOutlyingPull = 6;

double correlation(const FitResult& result, std::size_t a, std::size_t b) {
    const double norm = result.parameters[a].error * result.parameters[b].error;
    return norm > 0 ? result.covariance[a][b] / norm : 0;
}

void name_outliers(FitResult& result, bool own_efficiencies) {
    constexpr std::size_t kMostNamed = 8;
    std::vector<std::uint32_t> ids;
    for (const FitResult::Pull& pull : result.pulls) {
        if (std::fabs(pull.pull) > kOutlyingPull && std::ranges::count(ids, pull.sensor_id) == 0)
            ids.push_back(pull.sensor_id);
        if (ids.size() > kMostNamed) return;
    }
    if (ids.empty()) return;
    result.warnings.push_back(
        fmt::format("these sensors are over {} deviations from the model: {}; leave out any that are dead{}",
                    kOutlyingPull, fmt::join(ids, ", "), own_efficiencies ? "" : ", or give each its own efficiency"));
}

}  // namespace

std::vector<FitResult::Pull> pulls_of(std::span<const SensorPrediction> sensors, bool own_efficiencies) {
    std::map<std::uint32_t, DVec2> sums;  // measured, and expected
    for (const SensorPrediction& sensor : sensors) {
        sums[sensor.id].x += sensor.hits - sensor.dark;
        sums[sensor.id].y += sensor.signal;
    }
    const auto factor_of = [&](DVec2 sum) { return own_efficiencies && sum.y > 0 ? max(sum.x, 0.0) / sum.y : 1; };
    double logarithms = 0, count = 0;
    for (const auto& [id, sum] : sums) {
        if (sum.x <= 0 || sum.y <= 0) continue;
        logarithms += std::log(factor_of(sum));
        ++count;
    }
    std::vector<FitResult::Pull> pulls;
    for (const SensorPrediction& sensor : sensors) {
        const double factor = factor_of(sums[sensor.id]), expected = max(factor * sensor.signal, 0.0) + sensor.dark;
        const double variance = max(expected + square(factor) * sensor.variance, 1.0);
        pulls.push_back({sensor.measurement, sensor.id, sensor.hits, expected,
                         (sensor.hits - expected) / std::sqrt(variance),
                         factor / std::exp(logarithms / max(count, 1.0))});
    }
    return pulls;
}

void add_verdict(FitResult& result, const std::vector<std::vector<std::size_t>>& undetermined, bool own_efficiencies) {
    std::vector<std::string>& warnings = result.warnings;
    std::vector<FitResult::Value>& parameters = result.parameters;
    if (!result.converged)
        warnings.push_back(
            fmt::format("the fit has not converged in {} iterations, so its values and errors cannot be trusted; start "
                        "nearer, or free fewer keys",
                        result.iterations));
    result.probability = result.ndf > 0 ? chi_square_tail(result.chi2, result.ndf) : 1;
    if (result.probability < kLeastProbability) {
        warnings.push_back(
            fmt::format("the model does not describe the data: chi-square is {:.1f} for {} degrees of freedom, so the "
                        "errors are too small; "
                        "check the source and the number of photons, or free more keys",
                        result.chi2, result.ndf));
        name_outliers(result, own_efficiencies);
    }
    for (const std::vector<std::size_t>& members : undetermined) {
        std::vector<std::string> keys;
        for (const std::size_t k : members) {
            keys.push_back(parameters[k].key);
            parameters[k].is_determined = false;
        }
        warnings.push_back(
            keys.size() == 1
                ? fmt::format("the data do not determine {}; fix it, or give it a prior", keys[0])
                : fmt::format("the data cannot tell apart {}; fix one, give one a prior, or add another source setting",
                              fmt::join(keys, " and ")));
    }
    for (std::size_t a = 0; a < parameters.size(); ++a) {
        if (parameters[a].is_at_bound)
            warnings.push_back(
                fmt::format("{} is at its bound, so its error holds on one side only", parameters[a].key));
        for (std::size_t b = 0; b < a; ++b) {
            if (!parameters[a].is_determined || std::fabs(correlation(result, a, b)) < kStrongCorrelation) continue;
            warnings.push_back(fmt::format("the data can hardly tell apart {} and {}: their correlation is {:.4f}",
                                           parameters[b].key, parameters[a].key, correlation(result, a, b)));
        }
    }
}

std::string to_json(const FitResult& result) {
    using Json = nlohmann::ordered_json;
    Json json{{"creator", "Lucerna " LUCERNA_VERSION}, {"converged", result.converged}, {"parameters", Json::object()}};
    Json correlations = Json::array();
    for (std::size_t a = 0; const FitResult::Value& parameter : result.parameters) {
        json["parameters"][parameter.key] = {{"value", parameter.value},
                                             {"error", parameter.error},
                                             {"simulation_error", parameter.simulation_error},
                                             {"determined", parameter.is_determined},
                                             {"at_bound", parameter.is_at_bound}};
        for (std::size_t b = 0; b < result.parameters.size(); ++b) correlations[a][b] = correlation(result, a, b);
        ++a;
    }
    json.update({{"covariance", result.covariance},
                 {"correlation", correlations},
                 {"chi2", result.chi2},
                 {"ndf", result.ndf},
                 {"p", result.probability},
                 {"iterations", result.iterations},
                 {"warnings", result.warnings}});
    for (const FitResult::Pull& pull : result.pulls) {
        Json& pulls = json["pulls"];
        pulls["data"].push_back(pull.measurement + 1);
        pulls["id"].push_back(pull.sensor_id);
        pulls["hits"].push_back(pull.hits);
        pulls["expected"].push_back(pull.expected);
        pulls["pull"].push_back(pull.pull);
        pulls["efficiency"].push_back(pull.efficiency);
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace lucerna
