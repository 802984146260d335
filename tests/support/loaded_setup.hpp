// Runs the text of a setup on a detector, and holds samples to their distributions.
#pragma once

#include <fmt/format.h>

#include "run/events.hpp"
#include "setup/edits.hpp"
#include "tests/support/cell.hpp"

namespace lucerna::test {

/// A detector with a setup, which need not name its geometry.
struct LoadedSetup {
    LoadedSetup(const std::string& gdml, const std::string& toml)
        : setup(parse_setup("geometry = 'test.gdml'\n" + toml, "test.toml")),
          scene(
              std::make_shared<const Scene>(std::make_shared<const Model>(parse_gdml(gdml, "test.gdml")), setup.scene)),
          series(plan_events(setup, *scene)) {}

    std::vector<Photon> rows(Backend& backend, const EventInput& input, Array array) const {
        EventRunner runner(backend, scene);
        RunSettings settings = setup.run;
        settings.save = {array};
        if (array == Array::inphoton) settings.max_bounce = 0;
        return run_event(runner, input, settings).rows<Photon>(array);
    }
    std::vector<Photon> born(Backend& backend) const { return rows(backend, series.make(0), Array::inphoton); }
    std::vector<Photon> ended(Backend& backend) const { return rows(backend, series.make(0), Array::photon); }

    Settings setup;
    std::shared_ptr<const Scene> scene;
    EventSeries series;
};

inline std::string volume(std::string_view name, std::string_view material, std::string_view solid,
                          std::string_view daughters = "") {
    return fmt::format(R"(<volume name="{}"><materialref ref="{}"/><solidref ref="{}"/>{}</volume>)", name, material,
                       solid, daughters);
}

/// The placement is named like the volume, with "p" before and any copy number but 0 after.
inline std::string placed(std::string_view name, DVec3 at = {}, int copy = 0, DVec3 degrees = {}) {
    return fmt::format(
        R"(<physvol name="p{0}{1}" copynumber="{2}"><volumeref ref="{0}"/><position name="at" x="{3}" y="{4}" z="{5}"/>
                          <rotation name="turn" x="{6}" y="{7}" z="{8}" unit="deg"/></physvol>)",
        name, copy != 0 ? std::to_string(copy) : "", copy, at.x, at.y, at.z, degrees.x, degrees.y, degrees.z);
}

inline std::string box(std::string_view name, double x, double y, double z) {
    return fmt::format(R"(<box name="{}" x="{}" y="{}" z="{}"/>)", name, x, y, z);
}

/// Kolmogorov's test, at about 1 in 10^5, that `fraction_below` gives each photon a uniform number from 0 to 1.
template <class FractionBelow>
testing::AssertionResult is_uniform(const std::vector<Photon>& photons, const FractionBelow& fraction_below) {
    if (photons.size() < 1000) return testing::AssertionFailure() << "only " << photons.size() << " photons";
    std::vector<double> fractions;
    fractions.reserve(photons.size());
    for (const Photon& photon : photons) {
        fractions.push_back(fraction_below(photon));
        if (!(std::fabs(fractions.back() - 0.5) < 0.501))
            return testing::AssertionFailure() << "a share of " << fractions.back();
    }
    std::ranges::sort(fractions);
    const auto count = double(fractions.size());
    double gap = 0;
    for (std::size_t i = 0; i < fractions.size(); ++i)
        gap = max(gap, std::fabs(fractions[i] - (double(i) + 0.5) / count));
    if (gap * std::sqrt(count) < 2.5) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the distributions differ by " << gap;
}

/// Within four deviations.
template <class Predicate>
testing::AssertionResult has_fraction(const std::vector<Photon>& photons, double expected, const Predicate& predicate) {
    const auto count = double(photons.size());
    const double found = double(std::ranges::count_if(photons, predicate)) / count;
    if (std::fabs(found - expected) <= 4 * std::sqrt(expected * (1 - expected) / count))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "a share of " << found << ", not " << expected;
}

template <class Predicate>
std::vector<Photon> those(std::vector<Photon> photons, const Predicate& predicate) {
    std::erase_if(photons, [&](const Photon& photon) { return !predicate(photon); });
    return photons;
}

/// Whether `work` throws an InputError whose message holds `with`.
template <class Work>
testing::AssertionResult is_refused(const Work& work, std::string_view with) {
    try {
        work();
    } catch (const InputError& error) {
        if (std::string_view(error.what()).find(with) != std::string_view::npos) return testing::AssertionSuccess();
        return testing::AssertionFailure() << error.what() << "\nlacks: " << with;
    }
    return testing::AssertionFailure() << "accepted; expected: " << with;
}

}  // namespace lucerna::test
