#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/npy.hpp"
#include "io/source_files.hpp"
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

/// Checks gensteps and finds their materials. Its complaints do not yet name the row.
class Checker {
public:
    Checker(const Scene& scene, const Progress& progress)
        : scene_(scene), survey_(scene, progress), optics_(scene.host_view().optics) {}

    /// Returns the material, for the kinds that need one.
    std::uint32_t check(Genstep& genstep) const {
        switch (genstep.code) {
            case Gencode::cerenkov:
            case Gencode::cerenkov_modified: return genstep.count > 0 ? check(genstep.as<CerenkovStep>()) : kNone;
            case Gencode::scintillation:
            case Gencode::scintillation_r4695:
                return genstep.count > 0 ? check(genstep.as<ScintillationStep>()) : kNone;
            case Gencode::torch: check_torch(genstep); return kNone;
            case Gencode::carrier:
                if (const char* fault = fault_of(genstep.as<Carrier>().photon)) throw InputError("{}", fault);
                return kNone;
            case Gencode::input_photon:
                throw InputError("gencode 19 only stands for input photons; give those as input.photons");
            case Gencode::frame: return kNone;  // simtrace checks its own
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

private:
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

    std::uint32_t check(const CerenkovStep& given) const {
        require(all_finite({given.inverse_beta, given.shortest, given.longest, given.max_sin2, given.start_yield,
                            given.end_yield, given.end_speed}),
                kNotFinite);
        require(given.shortest >= 1 && given.longest >= given.shortest,
                "this Cerenkov genstep's wavelengths are wrong; give the shortest and the longest, in nm");
        require(given.inverse_beta > 0.999f && given.end_speed >= 0,
                "this Cerenkov genstep's 1/beta is below 1, or its speed is negative");
        require(!(max_abs(given.step.displacement) < 1e-15f),
                "this Cerenkov genstep's displacement is zero, so it has no direction");
        return material_of(given.step, "has no RINDEX above the step's 1/beta", [&](std::uint32_t material) {
            const Property* index = find_property(scene_.detector().materials[material].properties, "RINDEX");
            return index != nullptr && std::ranges::max(index->values) * (1 + 1e-6) > given.inverse_beta;
        });
    }

    std::uint32_t check(const ScintillationStep& given) const {
        require(all_finite({given.decay_time, given.rise_time}), kNotFinite);
        require(given.decay_time >= 0, "this genstep's decay time is negative");
        return material_of(
            given.step, fmt::format("has no spectrum for scintillation component {}", given.component),
            [&](std::uint32_t material) { return !optics_.scintillation_spectrum(material, given.component).empty(); });
    }

    /// That of the midpoint. If it cannot make this light, the step is a curved one or on a boundary, and its other
    /// points and those within its rounding are tried.
    template <class Suits>
    std::uint32_t material_of(const ParticleStep& step, std::string_view lack, const Suits& suits) const {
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
                if (volume != kNone && suits(survey_.material_of(volume))) return survey_.material_of(volume);
            }
        }
        const std::uint32_t volume = survey_.volume_at(at(0.5));
        throw InputError(
            "this genstep, at {} mm, lies {}; check that it was made with this geometry", format_point(at(0.5)),
            volume == kNone ? "outside the world" : fmt::format("in {}, which {}", survey_.describe(volume), lack));
    }

    const Scene& scene_;
    Survey survey_;
    OpticsView optics_;
};

}  // namespace

EventInput read_gensteps(const std::filesystem::path& file, const Scene& scene, const Progress& progress) {
    NpyReader npy(file);
    if (npy.row_values() != 24 || npy.row_bytes() != sizeof(Genstep)) {
        throw InputError("{}: it holds {}; gensteps are float32 (N, 6, 4){}", file.native(), npy.description(),
                         npy.row_values() == 16 ? ", and photons go to input.photons" : "");
    }
    EventInput input{.gensteps = npy.read_all<Genstep>()};
    const Checker checker(scene, progress);
    for (Genstep& genstep : input.gensteps) {
        try {
            input.materials.push_back(checker.check(genstep));
        } catch (const InputError& error) {
            throw InputError("{}: row {}: {}", file.native(), input.materials.size(), error.what());
        }
    }
    return input;
}

}  // namespace lucerna
