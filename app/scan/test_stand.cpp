// `lucerna scan bench`: real photons at one tube.
#include <algorithm>

#include "app/console.hpp"
#include "app/run_output.hpp"
#include "app/scan/options.hpp"
#include "core/error.hpp"
#include "core/words.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"
#include "setup/tubes.hpp"
#include "study/pmt_test_stand.hpp"

namespace lucerna {

int scan_on_test_stand(ScanOptions& options) {
    if (format_of(options) != ScanFormat::csv)
        throw InputError("--out {}: scan bench writes a .csv file; name one", options.out);
    float wavelength = 420, medium = 1, photons = 2e4;
    options.take_one("--wavelength", kShortest, kLongest, wavelength);
    options.take_one("--medium", 1, 3, medium);
    options.take_one("--count", 1, 1e7, photons);
    const std::optional<std::string> name = options.take("--category");
    options.refuse_the_rest();
    const Simulation simulation = open_simulation(options.setup.load());
    const std::shared_ptr<const Scene>& scene = simulation.scene();

    std::vector<PmtCategory> tubes = scene->cathodes().settings().categories;
    if (tubes.empty()) tubes = {default_tube()};
    std::ranges::copy(built_in_tubes(), std::back_inserter(tubes));
    const auto tube = name ? std::ranges::find(tubes, *name, &PmtCategory::name) : tubes.begin();
    if (tube == tubes.end()) {
        std::vector<std::string> names;
        for (const PmtCategory& known : tubes) {
            if (std::ranges::count(names, known.name) == 0) names.push_back(known.name);
        }
        throw InputError("--category: there is no '{}'; {}", *name, suggest(*name, names));
    }
    const SensorRow sensor = find_modelled_sensor(*scene, std::uint32_t(tube - tubes.begin()), tube->is_small());

    check_output(options.out, OutputKind::scan, options.overwrite);
    Progress progress;
    const TestStandResult result = [&] {
        const Watch watch(progress, "scanning");
        return run_test_stand(simulation.backend(), *scene, {*tube, sensor, medium, wavelength, std::uint64_t(photons)},
                              progress);
    }();

    std::string text = "position_mm,tilt_deg,efficiency,error\n";
    for (const TestStandPoint& p : result.by_position)
        text += fmt::format("{:.6g},,{:.6g},{:.3g}\n", p.at, p.efficiency, p.error);
    for (const TestStandPoint& p : result.by_tilt)
        text += fmt::format(",{:.6g},{:.6g},{:.3g}\n", p.at, p.efficiency, p.error);
    write_text_file(options.out, text);
    report(fmt::format("bench: {} as {}, at {:g} nm in n = {:g}; wrote {}", tube->name, result.shape, wavelength,
                       medium, options.out));
    return 0;
}

}  // namespace lucerna
