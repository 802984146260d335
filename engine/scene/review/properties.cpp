// The names, ranges and units of optical properties.
#include "optics/properties.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "gdml/surface_words.hpp"
#include "optics/property_names.hpp"
#include "scene/review/survey.hpp"

namespace lucerna::auditing {
namespace {

constexpr double kBlueEnergy = kHc / 400;                  // eV
constexpr double kMinEnergy = 0.1, kGreatestEnergy = 200;  // eV: from the far infrared to soft X-rays
constexpr double kShortLength = 10;                        // mm; clear aerogel scatters blue light in about 50
constexpr double kLargeMedium = 500, kVastMedium = 3000;   // mm
constexpr double kThickestCoating = 0.05;                  // mm
constexpr double kMinDenseMedium = 0.05;                   // g/cm3

/// What people write for a name that no slip of the fingers would give.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {{"refractiveindex", "RINDEX"},
                                                                       {"refractive_index", "RINDEX"},
                                                                       {"absorption", "ABSLENGTH"},
                                                                       {"absorptionlength", "ABSLENGTH"},
                                                                       {"attenuationlength", "ABSLENGTH"},
                                                                       {"rslength", "RAYLEIGH"},
                                                                       {"qe", "EFFICIENCY"},
                                                                       {"reflectance", "REFLECTIVITY"},
                                                                       {"transmission", "TRANSMITTANCE"}};

/// A material or a surface that is in use.
struct Owner {
    PropertyOwner kind;
    std::string subject;  ///< such as "material 'Water'"
    const Properties& properties;
    std::string origin;
    std::uint32_t volume;

    const Property* find(std::string_view name) const { return find_property(properties, name); }
};

double greatest(const Property& property) { return std::ranges::max(property.values); }

/// The greatest sum of the named properties at any energy.
double greatest_sum(const Owner& owner, std::initializer_list<std::string_view> names) {
    std::vector<const Property*> parts;
    std::vector<double> energies{kNominalEnergy};
    for (const std::string_view name : names) {
        if (const Property* part = owner.find(name)) {
            parts.push_back(part);
            energies.insert(energies.end(), part->energies.begin(), part->energies.end());
        }
    }
    double most = 0;
    for (const double energy : energies) {
        double sum = 0;
        for (const Property* part : parts) sum += clamp(part->at(energy), 0.0, 1.0);
        most = max(most, sum);
    }
    return most;
}

class PropertyReview {
public:
    explicit PropertyReview(Survey& survey) : survey_(survey) {}

    void review(const Material& material, std::uint32_t volume) {
        const Owner owner{PropertyOwner::material, fmt::format("material '{}'", display_name(material.name)),
                          material.properties, material.origin, volume};
        review_names(owner);
        review_constants(owner);
        if (const Property* index = owner.find("RINDEX")) {
            review_index(owner, *index);
            review_lengths(owner, material);
            review_clearness(owner, material);
        }
    }

    void review(const OpticalSurface& surface, std::uint32_t volume) {
        const Owner owner{PropertyOwner::surface, fmt::format("surface '{}'", display_name(surface.name)),
                          surface.properties, surface.origin, volume};
        review_names(owner);
        review_fractions(owner);
        review_roughness(owner, surface);
        review_model(owner, surface);
    }

private:
    void add(const Owner& owner, const Property* property, Severity severity, Kind kind, std::string message,
             std::string remedy, const std::string& group) {
        survey_.add({severity, kind, std::move(message), std::move(remedy),
                     property != nullptr ? property->origin : owner.origin, owner.volume},
                    group);
    }

    /// The name that would act, if the owner lacks it.
    std::optional<std::string> meant_name(const Owner& owner, const std::string& name) const {
        if (is_standard_property(name)) return std::nullopt;
        const std::vector<std::string>& known = used_[owner.kind == PropertyOwner::surface ? 1 : 0];
        const std::string lower = lower_case(trim(name));
        std::optional<std::string> meant = closest_match(trim(name), known);
        // Another first letter is another prefix, as in PPOCOMPONENT and WLSCOMPONENT.
        if (meant && lower_case(*meant)[0] != lower[0]) meant.reset();
        for (const auto& [written, standard] : kSynonyms) {
            if (lower == written && std::ranges::count(known, standard) > 0) meant = standard;
        }
        return meant && owner.find(*meant) == nullptr ? meant : std::nullopt;
    }

    bool is_used(const Owner& owner, const std::string& name) const {
        return std::ranges::count(used_[owner.kind == PropertyOwner::surface ? 1 : 0], name) > 0 ||
               is_used_property(owner.kind, name);
    }

    void review_names(const Owner& owner) {
        const bool on_material = owner.kind == PropertyOwner::material;
        std::vector<std::string_view> misplaced, unknown;
        for (const Property& property : owner.properties) {
            const std::string& name = property.name;
            if (owner.find(name) != &property) continue;
            if (is_used(owner, name)) {
                review_energies(owner, property);
            } else if (const auto meant = meant_name(owner, name)) {
                add(owner, &property, Severity::warning, Kind::misspelt_property,
                    fmt::format("{} of {} is not a property that anything reads", name, owner.subject),
                    fmt::format("write {}", *meant), name);
            } else if (is_used_property(on_material ? PropertyOwner::surface : PropertyOwner::material, name)) {
                // Geant4 itself writes a GROUPVEL beside every RINDEX.
                if (name != "GROUPVEL") misplaced.push_back(name);
            } else {
                unknown.push_back(name);
            }
        }
        if (!misplaced.empty()) {
            const bool matters = on_material && survey_.scene.sensors().list().empty() && owner.find("EFFICIENCY");
            add(owner, owner.find(misplaced[0]), matters ? Severity::warning : Severity::note, Kind::unused_property,
                fmt::format("{} has {}, which only a {} can use", owner.subject, fmt::join(misplaced, ", "),
                            on_material ? "surface" : "material"),
                on_material ? "move that to an <opticalsurface>, and attach it with a <skinsurface>"
                            : "move that to a material",
                on_material ? "on material" : "on surface");
        }
        if (!unknown.empty()) {
            add(owner, owner.find(unknown[0]), Severity::note, Kind::unused_property,
                fmt::format("{} has {}, with no effect on light here or in stock Geant4", owner.subject,
                            fmt::join(unknown, ", ")),
                "", "unknown");
        }
    }

    void review_energies(const Owner& owner, const Property& property) {
        // A yield is a table against a particle's energy, and a flat table is the same wherever it lies.
        const bool spectrum = property.name.find("COMPONENT") != std::string::npos;
        if (property.is_constant() || property.name.find("YIELD") != std::string::npos) return;
        if (is_flat(property) && !spectrum) return;
        const double low = property.energies.front(), high = property.energies.back();
        if (high >= kMinEnergy && low <= kGreatestEnergy) return;
        const char* remedy = low > 5e7 && high < 3e9 ? "if these are wavelengths in nm, write each as 1239.84/nm*eV"
                             : low > 1e5             ? "a bare number is in MeV: write 2.5*eV"
                                                     : "give photon energies, such as 2.5*eV";
        add(owner, &property, Severity::warning, Kind::implausible_units,
            fmt::format("{} of {} is given from {:.4g} to {:.4g} eV, and visible light has 1.6 to 3.3 eV",
                        property.name, owner.subject, low, high),
            remedy, remedy);
    }

    void review_constants(const Owner& owner) {
        for (const Property& property : owner.properties) {
            if (property.name.find("TIMECONSTANT") == std::string::npos || !is_used(owner, property.name)) continue;
            const double time = greatest(property);
            if (time <= 0 || time > 1e-4) continue;
            add(owner, &property, Severity::warning, Kind::implausible_units,
                fmt::format("{} of {} is {:.3g} ns, as if it were meant in seconds", property.name, owner.subject,
                            time),
                "a bare number is in ns", "times");
        }
        const Property* yield = owner.find("SCINTILLATIONYIELD");
        if (yield != nullptr && greatest(*yield) > 1e6) {
            add(owner, yield, Severity::warning, Kind::implausible_units,
                fmt::format("{} yields {:.3g} photons per MeV, more than the energy allows", owner.subject,
                            greatest(*yield)),
                "a bare number is per MeV", "yields");
        }
    }

    void review_index(const Owner& owner, const Property& index) {
        if (const double n = index.at(kBlueEnergy); n < 0.999 || n > 6) {
            add(owner, &index, Severity::warning, Kind::out_of_range,
                fmt::format("RINDEX of {} is {:.4g} at 400 nm", owner.subject, n),
                "a transparent material has from 1 to about 4; make a metal a surface", "index");
        }
        const double speed = group_velocity(survey_.material(owner.volume)).at(kBlueEnergy);
        const Property* given = owner.find("GROUPVEL");
        if (given != nullptr && given > &index && (speed > 1.01 * kLightSpeed || speed < 0.02 * kLightSpeed)) {
            add(owner, given, Severity::warning, Kind::implausible_units,
                fmt::format("GROUPVEL of {} is {:.4g} mm/ns at 400 nm, and light in vacuum makes 299.8", owner.subject,
                            speed),
                "give it in mm/ns, or leave it out to have it derived from RINDEX", "speed");
        }
    }

    void review_lengths(const Owner& owner, const Material& material) {
        const double thickness = survey_.thickness(owner.volume);
        const auto review_length = [&](const Property& property, const char* verb, double path, const char* where) {
            if (path <= 0 || path >= kShortLength || 3 * path > thickness) return;
            add(owner, &property, Severity::warning, Kind::implausible_units,
                fmt::format("{} {} within {} {} ({}), though '{}' spans {}, as if its lengths were meant in cm or m",
                            owner.subject, verb, length_text(path), where, property.name, survey_.name(owner.volume),
                            length_text(thickness)),
                "a bare number is in mm: if cm were meant, write each length as 5*cm", "");
        };
        const Property* absorption = owner.find("ABSLENGTH");
        if (const Property* rayleigh = owner.find("RAYLEIGH")) {
            review_length(*rayleigh, "scatters", rayleigh->at(kBlueEnergy), "at 400 nm");
        }
        if (absorption == nullptr) return;
        if (sounds_transparent(material)) review_length(*absorption, "absorbs", greatest(*absorption), "at best");
        if (std::ranges::count(absorption->values, 0.0) > 0) {
            const bool always = greatest(*absorption) <= 0;
            add(owner, absorption, always ? Severity::warning : Severity::note, Kind::out_of_range,
                fmt::format("ABSLENGTH of {} is zero{}, where it absorbs every photon at once", owner.subject,
                            always ? " throughout" : " in places"),
                "for no absorption, give a great length", "zero length");
        }
    }

    void review_clearness(const Owner& owner, const Material& material) {
        const double thickness = survey_.thickness(owner.volume);
        if (thickness < kLargeMedium || material.density_g_cm3 < kMinDenseMedium) return;
        const bool absorbs = owner.find("ABSLENGTH") != nullptr || owner.find("WLSABSLENGTH") != nullptr;
        const bool scatters = rayleigh_length(material) || owner.find("MIEHG") != nullptr;
        if ((absorbs && scatters) || ((absorbs || scatters) && thickness < kVastMedium)) return;
        const char* missing = absorbs ? "RAYLEIGH" : scatters ? "ABSLENGTH" : "ABSLENGTH and RAYLEIGH";
        add(owner, nullptr, absorbs ? Severity::note : Severity::warning, Kind::clear_medium,
            fmt::format("{} {}, though '{}' spans {}", owner.subject,
                        absorbs    ? "never scatters"
                        : scatters ? "never absorbs"
                                   : "neither absorbs nor scatters",
                        survey_.name(owner.volume), length_text(thickness)),
            fmt::format("give it {}", missing), missing);
    }

    void review_fractions(const Owner& owner) {
        constexpr double kRounding = 1e-3;
        if (const double sum = greatest_sum(owner, {"REFLECTIVITY", "TRANSMITTANCE"}); sum > 1 + kRounding) {
            add(owner, nullptr, Severity::warning, Kind::out_of_range,
                fmt::format("REFLECTIVITY and TRANSMITTANCE of {} add up to {:.3g}", owner.subject, sum),
                "keep their sum within 1; the transmitted share is cut short", "shares");
        }
        if (owner.find("REFLECTIVITY") == nullptr && owner.find("REALRINDEX") == nullptr &&
            greatest_sum(owner, {"TRANSMITTANCE"}) > 0) {
            add(owner, owner.find("TRANSMITTANCE"), Severity::warning, Kind::unused_property,
                fmt::format("TRANSMITTANCE of {} has no effect, since REFLECTIVITY is 1 by default", owner.subject),
                "give a REFLECTIVITY too", "transmittance");
        }
        const double lobes =
            greatest_sum(owner, {"SPECULARSPIKECONSTANT", "SPECULARLOBECONSTANT", "BACKSCATTERCONSTANT"});
        if (lobes > 1 + kRounding) {
            add(owner, nullptr, Severity::warning, Kind::out_of_range,
                fmt::format("the spike, lobe and backscatter constants of {} add up to {:.3g}", owner.subject, lobes),
                "keep their sum within 1; the rest is Lambertian", "lobes");
        }
    }

    /// What the surface's type leaves unused, or what it uses with an unlikely value.
    void review_model(const Owner& owner, const OpticalSurface& surface) {
        using Type = OpticalSurface::Type;
        std::vector<std::string_view> unused;
        const auto ignores = [&](std::initializer_list<std::string_view> names) {
            std::ranges::copy_if(names, std::back_inserter(unused),
                                 [&](auto name) { return owner.find(name) != nullptr; });
        };
        if (surface.type == Type::lut_davis || surface.type == Type::coated || surface.type == Type::dichroic)
            ignores({"REFLECTIVITY", "TRANSMITTANCE"});
        if (surface.type == Type::dichroic) ignores({"EFFICIENCY"});
        if (surface.type != Type::coated) ignores({"COATEDRINDEX", "COATEDTHICKNESS"});
        if (!unused.empty()) {
            add(owner, owner.find(unused[0]), Severity::warning, Kind::unused_property,
                fmt::format("{} has {}, which the type {} ignores, as in Geant4", owner.subject,
                            fmt::join(unused, ", "), surface_type_words()[std::size_t(surface.type)]),
                "remove that, or choose another type", "by type");
        }
        const Property* thickness = owner.find("COATEDTHICKNESS");
        if (surface.type == Type::coated && thickness != nullptr && greatest(*thickness) > kThickestCoating) {
            add(owner, thickness, Severity::warning, Kind::implausible_units,
                fmt::format("the coating of {} is {} thick, far more than a coherent film", owner.subject,
                            length_text(greatest(*thickness))),
                "a bare number is in mm: write 80*nm", "coating");
        }
    }

    void review_roughness(const Owner& owner, const OpticalSurface& surface) {
        using Finish = OpticalSurface::Finish;
        if (surface.finish != Finish::ground && surface.finish != Finish::ground_back_painted) return;
        if (surface.model == OpticalSurface::Model::unified && surface.value > kPi / 2) {
            add(owner, nullptr, Severity::warning, Kind::implausible_units,
                fmt::format("sigma alpha of {} is {:g} radians, as if it were meant in degrees", owner.subject,
                            surface.value),
                fmt::format("write value=\"{:g}*deg\"", surface.value), "sigma");
        } else if (surface.model == OpticalSurface::Model::glisur && (surface.value < 0 || surface.value > 1)) {
            add(owner, nullptr, Severity::warning, Kind::out_of_range,
                fmt::format("the polish of {} is {:g}", owner.subject, surface.value),
                "give a value from 0 (rough) to 1 (smooth)", "polish");
        }
    }

    Survey& survey_;
    std::vector<std::string> used_[2]{used_property_names(PropertyOwner::material),
                                      used_property_names(PropertyOwner::surface)};
};

}  // namespace

void review_properties(Survey& survey) {
    PropertyReview review(survey);
    const Detector& detector = survey.detector;
    for (std::size_t i = 0; i < detector.materials.size(); ++i) {
        if (survey.volume_of_material(i) != kNone) review.review(detector.materials[i], survey.volume_of_material(i));
    }
    for (std::size_t i = 0; i < detector.surfaces.size(); ++i) {
        if (survey.volume_of_surface(i) != kNone) review.review(detector.surfaces[i], survey.volume_of_surface(i));
    }
}

}  // namespace lucerna::auditing
