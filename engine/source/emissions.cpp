#include "source/emissions.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "source/source_genstep.hpp"
#include "source/step_light.hpp"

namespace lucerna {
namespace {

DVec3 vector_of(const std::array<double, 3>& parts) { return {parts[0], parts[1], parts[2]}; }

ParticleStep step_of(const Emission& emission, double speed) {
    return {to_float(vector_of(emission.position)),
            float(emission.time),
            to_float(vector_of(emission.displacement)),
            float(emission.length),
            0,
            float(emission.charge),
            1,
            float(speed > 0 ? speed : kLightSpeed)};
}

Genstep cerenkov_genstep(const Emission& emission, const Material& material) {
    const Property* index = find_property(material.properties, "RINDEX");
    if (index == nullptr || vector_of(emission.displacement) == DVec3{} || !(emission.start_speed > 0))
        throw InputError("Cerenkov light in {} needs a RINDEX, and a step with a direction and a speed",
                         display_name(material.name));
    const double inverse_beta = 2 * kLightSpeed / (emission.start_speed + emission.end_speed),
                 min_cos = inverse_beta / std::ranges::max(index->values);
    return make_genstep(Gencode::cerenkov_modified, 0,
                        CerenkovStep{step_of(emission, emission.start_speed), float(inverse_beta),
                                     float(kHc / (index->is_constant() ? kHighestUsual : index->energies.back())),
                                     float(kHc / (index->is_constant() ? kLowestUsual : index->energies.front())),
                                     float(min_cos), float(1 - square(min_cos)), float(emission.start_yield),
                                     float(emission.end_yield), float(emission.end_speed)});
}

Genstep genstep_of(const Emission& emission, const Scene& scene) {
    if (!is_finite(vector_of(emission.position) + vector_of(emission.displacement)) || !std::isfinite(emission.time))
        throw InputError("its place or its time is no number");
    if (emission.kind == Emission::Kind::photon) {
        if (!(emission.wavelength > 0) || vector_of(emission.displacement) == DVec3{})
            throw InputError("a photon needs a direction and a wavelength");
        return make_genstep(Gencode::light_source, 0,
                            SourceGenstep{.centre = to_wide(vector_of(emission.position)),
                                          .axis = to_float(normalize(vector_of(emission.displacement))),
                                          .polarisation = to_float(vector_of(emission.polarisation)),
                                          .wavelength = float(emission.wavelength),
                                          .time = float(emission.time),
                                          .shape = SourceGenstep::Shape::beam});
    }
    if (emission.material >= scene.detector().materials.size())
        throw InputError("there is no material {}", emission.material);
    const Material& material = scene.detector().materials[emission.material];
    if (emission.kind == Emission::Kind::cerenkov) return cerenkov_genstep(emission, material);
    if (scene.host_view().optics.scintillation_spectrum(emission.material, emission.component).empty())
        throw InputError("{} has no light in SCINTILLATIONCOMPONENT{}", display_name(material.name),
                         emission.component);
    return make_genstep(Gencode::scintillation_r4695, 0,
                        ScintillationStep{step_of(emission, (emission.start_speed + emission.end_speed) / 2),
                                          emission.component,
                                          {},
                                          float(emission.decay_time),
                                          float(emission.rise_time)});
}

}  // namespace

EventSource events_of_emissions(std::span<const Emission> emissions, const Scene& scene) {
    const auto events = std::make_shared<std::map<std::uint32_t, EventInput>>();
    for (const Emission& emission : emissions) {
        EventInput& input = (*events)[emission.event];
        input.number = emission.event;
        try {
            Genstep genstep = genstep_of(emission, scene);
            genstep.track = emission.track;
            input.add(genstep, emission.count,
                      GenstepSite{StartTime::at(emission.time), to_wide(vector_of(emission.position)).lo,
                                  to_wide(vector_of(emission.displacement)).lo, emission.material, emission.component});
        } catch (const InputError& error) {
            throw InputError("emission {}: {}", &emission - emissions.data(), error.what());
        }
    }
    EventSource source{.make = [events](std::uint64_t /*seed*/, std::uint32_t number) { return events->at(number); }};
    source.numbers.emplace();
    for (const auto& event : *events) source.numbers->push_back(event.first);
    return source;
}

}  // namespace lucerna
