#include "app/map_output.hpp"

#include <algorithm>
#include <numeric>

#include "app/console.hpp"
#include "core/error.hpp"
#include "io/output_guard.hpp"
#include "io/run_file.hpp"
#include "run/summary.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

void report_range(const char* what, std::vector<double> values, const char* unit) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) return;
    std::ranges::sort(values);
    report(fmt::format("  {0:<21}{1:.3g} to {2:.3g}{4}, median {3:.3g}{4}", what, values.front(), values.back(),
                       values[values.size() / 2], unit));
}

}  // namespace

void check_map_target(const fs::path& out, bool overwrite) {
    if (!names_run_file(out)) throw InputError("{}: a map is an HDF5 file; end its name in .h5", out.native());
    check_output(out, OutputKind::map, overwrite);
}

void report_map(const LightMap& map, std::optional<std::uint32_t> max_bounce, StepLimit chosen) {
    std::vector<double> probabilities, errors, times;
    std::uint64_t detected = 0, shifted = 0, imprecise = 0;
    for (std::size_t row = 0; row < map.voxels.size(); ++row) {
        const Arrivals sums = map.pick(map.channel(0), LightKind::all, row);
        const Estimate probability = probability_of(sums.count, map.emitted[row]);
        probabilities.push_back(100 * probability.value);
        errors.push_back(100 * probability.error / probability.value);
        times.push_back(mean_time_of(sums).value);
        detected += sums.count;
        shifted += map.pick(map.channel(0), LightKind::shifted, row).count;
        imprecise += probability.error <= map.target_error * probability.value ? 0 : 1;
    }
    report(fmt::format("{} photons, {} detected{}", std::reduce(map.emitted.begin(), map.emitted.end()), detected,
                       map.shifts ? fmt::format(", {} of them wavelength-shifted", shifted) : ""));
    if (map.shard.count > 1) return;
    report_range("chance of detection", probabilities, "%");
    report_range("its relative error", errors, "%");
    report_range("mean arrival time", times, " ns");

    if (detected == 0) report_warning("no photon was detected; 'lucerna check' may say why");
    if (map.target_error > 0 && imprecise > 0) {
        report_warning(fmt::format("{} voxels are too dark to reach the target error with {} photons; raise --count",
                                   imprecise, map.count));
    }
    for (const std::string& warning : fate_warnings(map.fates, max_bounce, chosen)) report_warning(warning);
    if (map.late > 0) report_warning(fmt::format("{} photons came after 4.2 ms, and count as arriving then", map.late));
}

}  // namespace lucerna
