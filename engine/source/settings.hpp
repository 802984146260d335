// The sources of light that a setup describes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "source/event_variation.hpp"
#include "source/genstep.hpp"

namespace lucerna {

struct LightSource {
    enum class Kind {
        automatic,  ///< a point that Lucerna puts in the medium that the sensors face
        point,      ///< isotropic
        beam,       ///< parallel, over a disc of `radius`
        cone,       ///< from a point, within `half_angle_deg` of the direction
        disc,       ///< a glowing disc of `radius`, Lambertian on the side it faces
        sphere,     ///< isotropic, from throughout a ball of `radius`
        volume,     ///< isotropic, from throughout the material of the volumes named `volume`
        track,      ///< a straight charged track, which makes Cerenkov and scintillation light
        deposit,    ///< `energy_mev` at a point, which makes scintillation light
        torch,      ///< Opticks' test source
    };
    enum class Pulse { instant, gaussian, exponential, flat };

    Kind kind = Kind::point;
    std::string name;
    std::uint64_t count = 1'000'000;  ///< photons; a track or a deposit makes as many as its physics says

    DVec3 position{};
    DVec3 direction{0, 0, 1};
    /// A volume's name, or "sensor:ID". The source points at it, in place of `direction`.
    std::string aim;
    /// With `aim`: if above 0, the source stands this far in front of the target, in place of `position`.
    double distance = 0;
    double radius = 0;
    double half_angle_deg = 10;
    std::string volume;

    /// nm. With 0 and no spectrum: the scintillation spectrum of the medium at the source, or else 420 nm.
    double wavelength = 0;
    std::vector<double> spectrum_wavelengths, spectrum_intensities;  ///< per unit wavelength
    std::optional<DVec3> polarisation;                               ///< unpolarised if absent

    double time = 0;
    Pulse pulse = Pulse::instant;
    double pulse_width = 0;  ///< ns: the deviation, the decay time or the length

    std::string particle = "mu-";
    double momentum_mev = 10'000;
    std::optional<double> dedx_mev_mm;  ///< if absent, 2 MeV cm2/g times the density of each material
    double length = 0;                  ///< of a track; 0 runs to the edge of the world
    double energy_mev = 1;
    bool cerenkov = true, scintillation = true;  ///< the light that a track makes
    double yield_scale = 1;                      ///< multiplies the mean photons of a track or a deposit

    Torch torch;
    EventVariation each_event;

    bool operator==(const LightSource&) const = default;
};

// The words of the setup file, in the order of the enumerations.
inline constexpr std::array<std::string_view, 10> kSourceKindNames{"auto",   "point",  "beam",  "cone",    "disc",
                                                                   "sphere", "volume", "track", "deposit", "torch"};
inline constexpr std::array<std::string_view, 4> kPulseNames{"instant", "gaussian", "exponential", "flat"};

/// Whether a key of the setup file, such as "radius", has an effect on this source as it stands. The keys are named
/// like the members, with "spectrum" for its two lists. A torch has only "count" and its `torch`.
bool uses(const LightSource& source, std::string_view key);
/// The reason that it has none, such as "does not apply to a point source"; else empty.
std::string why_unused(const LightSource& source, std::string_view key);

struct Problem {
    std::string key;
    std::string text;  ///< reads on from the key: "must be above 0"
};

/// What is wrong with a source, as far as can be told without the detector.
std::vector<Problem> validate(const LightSource& source);

/// A file that takes the place of the sources.
struct SourceFile {
    enum class Kind { photons, gensteps, steps, rays };

    Kind kind = Kind::photons;
    std::filesystem::path path;
    bool all_events = true;  ///< of a table of steps; otherwise as many as the run asks for, even if that is 1

    bool operator==(const SourceFile&) const = default;
};

struct SourceSettings {
    std::vector<LightSource> sources;  ///< with none, and no file, there is one automatic source
    std::optional<SourceFile> file;

    bool operator==(const SourceSettings&) const = default;
};

}  // namespace lucerna
