// Derivatives of the light by any number of a setup, and fits of those numbers to data. docs/fit.md has the method.
// Each function works on a fork of the simulation, and throws InputError, Error or Interrupted.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lucerna/simulation.hpp"

namespace lucerna {

/// A key of the setup that holds one number, such as "material.Water.ABSLENGTH.scale".
struct Parameter {
    std::string key;
    std::optional<double> start;  ///< by default, its value in the setup
    std::optional<double> step;   ///< to each side, where it goes by finite differences
    // Of a fit.
    std::optional<double> low, high;
    std::optional<std::array<double, 2>> prior;  ///< the mean and the deviation of a Gaussian
};

/// The value of such a key, whether it stands in the setup, in the detector's file, or is a scale of 1.
double value_of(const Simulation& simulation, const std::string& key);

struct TimeBins {
    std::vector<double> edges;  ///< ns, rising; with none, each sensor has one bin for all times
    double jitter = 0;          ///< ns: the deviation of a Gaussian that is added to the time of each hit

    std::size_t size() const { return edges.empty() ? 1 : edges.size() - 1; }
};

/// A number for each bin, with its Monte Carlo error. The time bins of one sensor lie together.
struct Binned {
    std::vector<double> values, errors;
};

struct Derivative : Binned {
    std::string key;
    double at = 0;          ///< the parameter's value
    bool by_score = false;  ///< otherwise by finite differences
};

struct Derivatives {
    std::vector<std::uint32_t> sensor_ids;
    std::uint64_t photons = 0;
    Binned hits;
    std::vector<Derivative> by;  ///< of the hits, by each parameter
    std::vector<std::string> warnings;
};

Derivatives differentiate(const Simulation& simulation, const std::vector<Parameter>& parameters, const TimeBins& times,
                          Progress& progress);

struct Sensitivity {
    std::string key;
    double value;
    double change, error;  ///< of all the hits, in per cent, when the value rises by 1%
    bool by_score;
};

struct Ranking {
    double hits = 0;
    std::vector<Sensitivity> rows;  ///< the largest change first
    std::vector<std::string> warnings;
};

/// Of every optical property of the detector. Without `differences`, only of those that one run gives.
Ranking rank_properties(const Simulation& simulation, bool differences, Progress& progress);

std::string to_csv(const Ranking& ranking);

/// The counts that were measured with one setting of the source.
struct Measurement {
    struct Row {
        std::uint32_t sensor_id;
        double hits;
        std::optional<std::array<double, 2>> time;  ///< the edges of its bin
        std::optional<double> dark;                 ///< the dark counts that are expected among its hits
        std::string place;                          ///< for messages
    };

    std::string name;
    std::vector<Row> rows;              ///< a sensor or a bin without one is left out
    std::vector<std::string> settings;  ///< as KEY=VALUE
    std::optional<double> photons;      ///< that were emitted; by default as many as the setup makes
};

/// A table with the columns id and hits, and perhaps low, high and dark.
Measurement read_measurement(const std::filesystem::path& file);

struct FitOptions {
    enum class Normalisation { fixed, common, each };

    std::vector<Parameter> free;
    std::vector<Measurement> data;
    Normalisation normalisation = Normalisation::fixed;
    bool own_efficiencies = false;  ///< a factor for each sensor, which takes in any common normalisation
    double dark = 0;                ///< counts a sensor, where a row gives none; its time bins share them by width
    std::vector<std::uint32_t> dead;
    double jitter = 0;  ///< as in TimeBins
    double effort = 8;  ///< the last run has so many times the light of the data
};

struct FitResult {
    struct Value {
        std::string key;
        double value, error;
        double simulation_error;  ///< the part of the error that more effort would remove
        bool is_determined = true, is_at_bound = false;
    };
    struct Pull {
        std::size_t measurement;
        std::uint32_t sensor_id;
        double hits, expected, pull;
        double efficiency;  ///< 1 unless each sensor has its own
    };

    std::vector<Value> parameters;  ///< the free ones, and then any normalisations
    std::vector<std::vector<double>> covariance;
    double chi2 = 0, probability = 1;
    std::size_t ndf = 0, iterations = 0;
    bool converged = false;
    std::vector<Pull> pulls;
    std::vector<std::string> warnings;
    std::optional<Setup> setup;  ///< with the fitted values
};

/// `show` gets the state after each iteration.
FitResult fit(const Simulation& simulation, const FitOptions& options, Progress& progress,
              const std::function<void(const FitResult&)>& show = {});

std::string to_json(const FitResult& result);

}  // namespace lucerna
