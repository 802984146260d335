#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/npy.hpp"
#include "io/source_files.hpp"
#include "optics/scintillation.hpp"
#include "source/step_light.hpp"
#include "source/survey.hpp"
#include "source/torch.hpp"
#include "source/yields.hpp"

namespace lucerna {
namespace {

void require(bool holds, const char* problem) {
    if (!holds) throw InputError("{}", problem);
}

bool all_finite(std::initializer_list<float> values) {
    return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
}

constexpr const char* kNotFinite = "this genstep holds NaN or infinity; mend it or remove it";

/// A scintillation component that has a spectrum, with the decay time that some particle gives it.
struct EmittingComponent {
    std::uint32_t component;
    double decay_time;
};

/// Checks gensteps and finds their materials. Its complaints do not yet name the row.
class Checker {
public:
    /// `first_label` is what the file calls the first scintillation component.
    Checker(const Scene& scene, const Progress& progress, std::uint32_t first_label)
        : scene_(scene), survey_(scene, progress), first_label_(first_label) {
        for (const Material& material : scene.detector().materials) {
            std::vector<EmittingComponent>& emissions = emissions_.emplace_back();
            for (int particle = -1; particle <= int(ParticleClass::ion); ++particle) {
                const Scintillation light =
                    scintillation_of(material, particle < 0 ? std::nullopt : std::optional(ParticleClass(particle)));
                for (std::uint32_t number = 1; number <= light.components.size(); ++number) {
                    if (!scene.host_view()
                             .optics.scintillation_spectrum(std::uint32_t(emissions_.size() - 1), number)
                             .empty())
                        emissions.push_back({number, light.components[number - 1].decay_time});
                }
            }
        }
    }

    GenstepSite check(Genstep& genstep) const {
        GenstepSite site = site_of(genstep);
        check(genstep, site);
        return site;
    }

private:
    void check(Genstep& genstep, GenstepSite& site) const {
        switch (genstep.code) {
            case Gencode::cerenkov:
            case Gencode::cerenkov_modified:
                if (genstep.count > 0) check(genstep.as<CerenkovStep>(), site);
                return;
            case Gencode::scintillation:
            case Gencode::scintillation_r4695:
                if (genstep.count > 0) check(genstep.as<ScintillationStep>(), site);
                return;
            case Gencode::torch: return check_torch(genstep);
            case Gencode::carrier:
                if (const char* fault = fault_of(input_photon(genstep.as<Carrier>().photon)))
                    throw InputError("{}", fault);
                return;
            case Gencode::input_photon:
                throw InputError("gencode 19 only stands for input photons; give those as input.photons");
            case Gencode::frame: return;  // simtrace checks its own
            case Gencode::input_simtrace:
                throw InputError("gencode 20 only stands for input rays; give those as input.rays");
            case Gencode::light_source:
                throw InputError("this genstep only stands for a source of a setup; run the setup.toml beside it");
        }
        throw InputError(
            "gencode {} is not known; the first cell must be the 32-bit integer 5 or 16 (scintillation), 15 or 18 "
            "(Cerenkov), 6 (torch) or 14 (carrier)",
            std::uint32_t(genstep.code));
    }

    void check_torch(Genstep& genstep) const {
        auto torch = genstep.as<Torch>();
        require(is_finite(torch.centre) && is_finite(torch.direction) &&
                    all_finite({torch.time, torch.wavelength, torch.zenith.x, torch.zenith.y, torch.azimuth.x,
                                torch.azimuth.y, torch.radius, torch.distance}),
                kNotFinite);
        require(torch.shape >= TorchShape::disc && torch.shape <= TorchShape::sphere,
                "this torch's shape is not known; its last cell must be an integer from 1 to 7");
        require(torch.wavelength >= 1 && torch.wavelength <= 1e6f,
                "this torch's wavelength is no light's; give it in nm, such as 420");
        if (torch.shape > TorchShape::point) return;
        require(max_abs(torch.direction) > 1e-15f, "this torch's direction is zero; give it one");
        require(survey_.volume_at(to_double(torch.centre), to_double(normalize(torch.direction))) != kNone,
                "this torch lies outside the world; positions are in mm");
        torch.direction = unit_vector(torch.direction);
        std::memcpy(genstep.body, &torch, sizeof torch);
    }

    void check(const CerenkovStep& given, GenstepSite& site) const {
        require(all_finite({given.inverse_beta, given.shortest, given.longest, given.max_sin2, given.start_yield,
                            given.end_yield, given.end_speed}),
                kNotFinite);
        require(given.shortest >= 1 && given.longest >= given.shortest,
                "this Cerenkov genstep's wavelengths are wrong; give the shortest and the longest, in nm");
        require(given.inverse_beta > 0.999f && given.end_speed >= 0,
                "this Cerenkov genstep's 1/beta is below 1, or its speed is negative");
        require(!(max_abs(given.step.displacement) < 1e-15f),
                "this Cerenkov genstep's displacement is zero, so it has no direction");
        locate(given.step, site, "has no RINDEX above the step's 1/beta", [&](std::uint32_t material) {
            const Property* index = find_property(scene_.detector().materials[material].properties, "RINDEX");
            return index != nullptr && std::ranges::max(index->values) * (1 + 1e-6) > given.inverse_beta;
        });
    }

    void check(const ScintillationStep& given, GenstepSite& site) const {
        require(all_finite({given.decay_time, given.rise_time}), kNotFinite);
        require(given.decay_time >= 0, "this genstep's decay time is negative");
        locate(given.step, site, "has no scintillation spectrum",
               [&](std::uint32_t material) { return !emissions_[material].empty(); });
        // To Opticks the component is only a label, so the decay time counts for more. With neither, the first serves.
        const auto rank = [&](const EmittingComponent& emission) {
            return std::pair(std::fabs(emission.decay_time - given.decay_time) <= 1e-5 * given.decay_time,
                             emission.component == given.component + 1 - first_label_);
        };
        site.component = std::ranges::max(emissions_[site.material], {}, rank).component;
    }

    /// The material is that of the midpoint. If it cannot make this light, the step is a curved one or on a boundary,
    /// and its other points and those within its rounding are tried.
    template <class Suits>
    void locate(const ParticleStep& step, GenstepSite& site, std::string_view lack, const Suits& suits) const {
        require(is_finite(step.start) && is_finite(step.displacement) &&
                    all_finite({step.time, step.length, step.charge, step.speed}),
                kNotFinite);
        require(step.length == 0 || (step.length > 0 && step.speed > 0),
                "this genstep has a length, so its speed must be above 0");
        const auto at = [&](double fraction) {
            return to_double(step.start) + fraction * to_double(step.displacement);
        };
        const double rounding = 0x1p-21 * max(max_abs(at(0.5)), 1.0);
        for (int side = -1; side < 6; ++side) {
            DVec3 nudge{};
            if (side >= 0) nudge[side / 2] = side % 2 == 0 ? rounding : -rounding;
            for (const double fraction : {0.5, 0.25, 0.75, 0.0, 1.0}) {
                const std::uint32_t volume = survey_.volume_at(at(fraction) + nudge);
                if (volume == kNone || !suits(survey_.material_of(volume))) continue;
                site.material = survey_.material_of(volume);
                site.position_rest = to_float(nudge);
                return;
            }
        }
        const std::uint32_t volume = survey_.volume_at(at(0.5));
        throw InputError(
            "this genstep, at {} mm, lies {}; check that it was made with this geometry", format_point(at(0.5)),
            volume == kNone ? "outside the world" : fmt::format("in {}, which {}", survey_.describe(volume), lack));
    }

    const Scene& scene_;
    Survey survey_;
    std::uint32_t first_label_;
    std::vector<std::vector<EmittingComponent>> emissions_;  ///< by material
};

}  // namespace

EventInput read_gensteps(const std::filesystem::path& file, const Scene& scene, const Progress& progress) {
    NpyReader npy(file);
    if (npy.row_values() != 24 || npy.row_bytes() != sizeof(Genstep)) {
        throw InputError("{}: it holds {}; gensteps are float32 (N, 6, 4){}", file.native(), npy.description(),
                         npy.row_values() == 16 ? ", and photons go to input.photons" : "");
    }
    return check_gensteps(npy.read_all<Genstep>(), file.native(), scene, progress);
}

EventInput check_gensteps(std::vector<Genstep> gensteps, const std::string& name, const Scene& scene,
                          const Progress& progress) {
    EventInput input{.gensteps = std::move(gensteps)};
    const bool from_zero = std::ranges::any_of(input.gensteps, [](const Genstep& genstep) {
        return (genstep.code == Gencode::scintillation || genstep.code == Gencode::scintillation_r4695) &&
               genstep.as<ScintillationStep>().component == 0;
    });
    const Checker checker(scene, progress, from_zero ? 0 : 1);
    for (Genstep& genstep : input.gensteps) {
        try {
            input.sites.push_back(checker.check(genstep));
        } catch (const InputError& error) {
            throw InputError("{}: row {}: {}", name, input.sites.size(), error.what());
        }
    }
    return input;
}

}  // namespace lucerna
