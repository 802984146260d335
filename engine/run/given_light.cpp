#include "run/given_light.hpp"

#include "core/error.hpp"
#include "io/column_table.hpp"
#include "io/source_files.hpp"
#include "source/emissions.hpp"

namespace lucerna {

struct GivenLight::Plan {
    std::function<EventSource(const Settings&, const Scene&, const Progress&)> make;
};

GivenLight GivenLight::steps(std::map<std::string, std::vector<double>> columns) {
    ColumnTable table("steps");
    for (auto& column : columns) table.add(column.first, std::move(column.second));
    return {std::make_shared<Plan>([table](const Settings& setup, const Scene& scene, const Progress& progress) {
        return events_of_steps({table.name(), 1, [&](std::size_t) { return open_steps(table); }}, scene,
                               setup.scene.optics, progress);
    })};
}

GivenLight GivenLight::gensteps(std::span<const std::byte> rows) {
    if (rows.size() % sizeof(Genstep) != 0) throw InputError("gensteps: these are not rows of 6 x 4 float32");
    std::vector<Genstep> gensteps(rows.size() / sizeof(Genstep));
    if (!rows.empty()) std::memcpy(gensteps.data(), rows.data(), rows.size());
    return {std::make_shared<Plan>(
        [gensteps = std::move(gensteps)](const Settings&, const Scene& scene, const Progress& progress) {
            return repeat(check_gensteps(gensteps, "gensteps", scene, progress), "");
        })};
}

GivenLight GivenLight::photons(std::span<const std::array<double, 12>> rows) {
    std::vector<InputPhoton> photons;
    photons.reserve(rows.size());
    for (const std::array<double, 12>& row : rows) {
        if (const char* fault = fault_of(photons.emplace_back(photon_from(row.data()))))
            throw InputError("photons: row {}: {}", photons.size() - 1, fault);
    }
    return {std::make_shared<Plan>([input = input_from(std::move(photons), "photons")](
                                       const Settings&, const Scene&, const Progress&) { return repeat(input, ""); })};
}

GivenLight GivenLight::emissions(std::vector<Emission> emissions) {
    return {std::make_shared<Plan>(
        [emissions = std::move(emissions)](const Settings&, const Scene& scene, const Progress&) {
            return events_of_emissions(emissions, scene);
        })};
}

std::shared_ptr<const EventSource> plan_given(const GivenLight& light, const Settings& setup, const Scene& scene,
                                              const Progress& progress) {
    return std::make_shared<const EventSource>(with_step_limit(light.plan->make(setup, scene, progress), false));
}

}  // namespace lucerna
