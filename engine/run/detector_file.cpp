#include "run/detector_file.hpp"

#include <fmt/format.h>

#include "core/text_file.hpp"
#include "gdml/rewrite.hpp"
#include "io/assets.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"

namespace lucerna {
namespace {

std::vector<std::string> what_gdml_lacks(const Settings& setup, const Scene& scene, const Detector& written) {
    std::vector<std::string> warnings;
    const auto lacks = [&](bool applies, std::string_view what) {
        if (applies) warnings.push_back(fmt::format("GDML cannot hold {}", what));
    };
    lacks(scene.cathodes().acts(), "the PMT model, so Geant4 will treat the photocathodes as plain surfaces");
    lacks(!setup.scene.sensors.groups.empty() || scene.sensors().rule() == Sensors::Rule::named,
          "the sensors that the setup chooses; give them a skin with an EFFICIENCY for Geant4 to detect there");
    lacks(setup.scene.optics.reemission, "physics.reemission, which Geant4 does not have");
    lacks(setup.scene.optics.exponential_wls_delay,
          "physics.wls_delay; give Geant4 /process/optical/wls/setTimeProfile");
    for (const OpticalSurface& surface : written.surfaces)
        lacks(!surface.filter.wavelengths.empty(),
              fmt::format("the table of '{}'; give it to Geant4 in G4DICHROICDATA", surface.name));
    return warnings;
}

}  // namespace

std::vector<std::string> write_detector(const Settings& setup, const Scene& scene, const std::filesystem::path& out,
                                        bool overwrite) {
    const Detector& read = scene.model()->detector;
    Detector changed = read;
    apply_overrides(changed, setup.scene.overrides);
    const std::vector<GdmlFile> files = rewrite_gdml(
        is_example(setup.geometry) ? read_file_or_example(setup.geometry) : read_file_bytes(setup.geometry),
        setup.defines, read, changed, out);
    for (const GdmlFile& file : files) check_output(file.path, OutputKind::detector, overwrite);
    for (const GdmlFile& file : files) write_text_file(file.path, file.text);
    return what_gdml_lacks(setup, scene, changed);
}

}  // namespace lucerna
