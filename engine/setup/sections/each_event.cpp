// [source.each_event].
#include <algorithm>

#include "core/error.hpp"
#include "io/number_table.hpp"
#include "setup/sections/sections.hpp"

namespace lucerna {
namespace {

void read_energy_table(const std::filesystem::path& file, EventVariation& variation) {
    const NumberTable table(file);
    const std::size_t energies = table.find({"energy", "e", "ekin"}).value_or(0);
    if (table.columns() != 2)
        throw InputError("{}: give two columns, 'energy (MeV)' and the weight at that energy", table.name());
    std::vector<std::pair<double, double>> points(table.rows());
    for (std::size_t row = 0; row < points.size(); ++row)
        points[row] = {table.factor_to(energies, "MeV") * table.number(row, energies), table.number(row, 1 - energies)};
    std::ranges::stable_sort(points, {}, [](const auto& point) { return point.first; });
    variation.energies_mev.clear();
    variation.weights.clear();
    for (const auto& [energy, weight] : points) {
        variation.energies_mev.push_back(energy);
        variation.weights.push_back(weight);
    }
}

}  // namespace

void describe_each_event(Keys& keys, EventVariation& variation) {
    keys.text("volume", variation.volume);
    keys.vector("box", variation.box, "mm");
    if (keys.reading() || variation.radius > 0) keys.number("radius", variation.radius, {0}, "mm");
    keys.choice("direction", variation.direction, {"fixed", "isotropic", "cone", "cosmic"});
    if (keys.reading() || variation.direction == EventVariation::Direction::cone)
        keys.number("half_angle_deg", variation.half_angle_deg, {0, 180});
    keys.numbers("energy_mev", variation.energies_mev, {0});
    keys.numbers("energy_weights", variation.weights, {0});
    std::filesystem::path energy_file;
    keys.path("energy_file", energy_file);
    if (!energy_file.empty()) read_energy_table(energy_file, variation);
    keys.path("table", variation.table);
    if (keys.reading() || !variation.table.empty()) keys.flag("all_events", variation.all_events);
}

}  // namespace lucerna
