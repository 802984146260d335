#include "study/fit/method.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "gdml/defines.hpp"
#include "optics/properties.hpp"
#include "optics/scintillation.hpp"
#include "run/load.hpp"
#include "setup/edits.hpp"
#include "source/plan.hpp"
#include "study/fit/scores.hpp"

namespace lucerna {
namespace {

/// What a parameter multiplies is found by lowering it so much, and looking at what has changed.
constexpr double kProbe = 0.999;

/// In mm. A score divides each flight by the length, and the navigator's pushes of 1e-7 mm count as flight.
constexpr double kShortestScored = 1e-4;

/// In the order of their terms.
constexpr std::array<std::string_view, material_term::count> kMaterialTerms{"ABSLENGTH",
                                                                            "RAYLEIGH",
                                                                            "MIEHG",
                                                                            "WLSABSLENGTH",
                                                                            "WLSABSLENGTH2",
                                                                            "REEMISSIONPROB",
                                                                            "WLSMEANNUMBERPHOTONS",
                                                                            "WLSMEANNUMBERPHOTONS2",
                                                                            "WLSTIMECONSTANT",
                                                                            "WLSTIMECONSTANT2",
                                                                            "SCINTILLATIONYIELD",
                                                                            "SCINTILLATIONTIMECONSTANT1",
                                                                            "SCINTILLATIONTIMECONSTANT2",
                                                                            "SCINTILLATIONTIMECONSTANT3"};
constexpr std::array<std::string_view, surface_term::count> kSurfaceTerms{"REFLECTIVITY", "TRANSMITTANCE",
                                                                          "EFFICIENCY"};

bool is_optical_key(const std::string& key) { return key.starts_with("material.") || key.starts_with("surface."); }

/// Sets a key to a number that nothing else has. Throws InputError if the key takes none.
std::pair<Settings, double> marked(const Settings& setup, const std::string& key) {
    for (const double mark : {0.12345678, 1.2345678}) {
        try {
            return {with_value(setup, key, mark), mark};
        } catch (const InputError&) {
            continue;
        }
    }
    return {with_value(setup, key, 123.45678), 123.45678};
}

/// What an override that sets a constant would replace, if that is one number too.
std::optional<double> replaced_constant(const Detector& detector, const Override& change) {
    Detector changed = detector;
    apply_overrides(changed, {&change, 1});
    std::set<double> values;
    const auto add = [&](const auto& before, const auto& after) {
        const Property* set = find_property(after.properties, change.property);
        if (set == nullptr || set->values != change.values) return;
        const Property old = in_effect(before, change.property).value_or(Property{.values = {0}});
        values.insert(old.values.begin(), old.values.end());
    };
    for (std::size_t i = 0; i < detector.materials.size(); ++i) add(detector.materials[i], changed.materials[i]);
    for (std::size_t i = 0; i < detector.surfaces.size(); ++i) {
        add(detector.surfaces[i], changed.surfaces[i]);
        if (detector.surfaces[i].value != changed.surfaces[i].value) values.insert(detector.surfaces[i].value);
    }
    return values.size() == 1 ? std::optional(*values.begin()) : std::nullopt;
}

/// Compares a scene with one in which a parameter is kProbe times as large.
class Classifier {
public:
    Classifier(const Settings& setup, const Scene& scene, const Scene& probed, bool has_time_bins, Method& method)
        : setup_(setup), scene_(scene), probed_(probed), has_time_bins_(has_time_bins), method_(method) {}

    /// Returns whether anything changed.
    bool run() {
        method_.by_score = true;
        const Detector &before = scene_.detector(), &after = probed_.detector();
        for (std::size_t i = 0; i < before.materials.size(); ++i) {
            for (const std::size_t term : changed_terms(before.materials[i], after.materials[i], kMaterialTerms))
                add_material_term(i, material_term::Term(term));
        }
        for (std::size_t i = 0; i < before.surfaces.size(); ++i) {
            if (before.surfaces[i].value != after.surfaces[i].value) note_change(false);
            for (const std::size_t term : changed_terms(before.surfaces[i], after.surfaces[i], kSurfaceTerms))
                add_surface_term(i, surface_term::Term(term));
        }
        compare_tubes();
        return has_changed_;
    }

private:
    void note_change(bool has_score) {
        has_changed_ = true;
        method_.by_score = method_.by_score && has_score;
    }

    template <class Owner>
    std::vector<std::size_t> changed_terms(const Owner& before, const Owner& after,
                                           std::span<const std::string_view> names) {
        std::vector<std::size_t> terms;
        for (const Property& property : after.properties) {
            const Property now = in_effect(after, property.name).value_or(property),
                           old = in_effect(before, property.name).value_or(Property{});
            if (old.values == now.values ||
                (property.name == "GROUPVEL" && find_property(before.properties, "GROUPVEL") == nullptr))
                continue;
            const auto term = std::size_t(std::ranges::find(names, property.name) - names.begin());
            const auto is_scaled = [](double a, double b) { return std::fabs(b - kProbe * a) <= 1e-9 * std::fabs(a); };
            note_change(term < names.size() && old.energies == now.energies &&
                        std::ranges::equal(old.values, now.values, is_scaled));
            if (term < names.size() && std::ranges::count(terms, term) == 0) terms.push_back(term);
        }
        return terms;
    }

    void add_material_term(std::size_t index, material_term::Term term) {
        using namespace material_term;
        const Material& material = scene_.detector().materials[index];
        const bool is_delay = term == wls_delay || term == wls2_delay;
        if ((is_delay || term >= decay1) && !has_time_bins_) return;
        if (is_delay) note_change(setup_.scene.optics.exponential_wls_delay);
        // A file's steps may bring their own counts and times.
        if (term >= yield)
            note_change(!setup_.source.file && !has_particle_yields(material) &&
                        (term == yield || !setup_.scene.optics.scintillation_rise));
        // A QE that was measured in air is corrected for the glass.
        if (term == absorption)
            note_change(std::ranges::none_of(scene_.cathodes().tubes(),
                                             [](const PmtTube& tube) { return tube.glass_thickness > 0; }));
        if (term <= wls2 && (term != absorption || setup_.scene.optics.reemission))
            note_change(std::ranges::min(in_effect(material, std::string(kMaterialTerms[term]))->values) >
                        kShortestScored);
        if (term == reemission)
            limit_chance(std::ranges::max(find_property(material.properties, "REEMISSIONPROB")->values), 1);
        method_.material_terms.push_back(index * count + term);
    }

    void add_surface_term(std::size_t index, surface_term::Term term) {
        const OpticalSurface& surface = scene_.detector().surfaces[index];
        const auto curve = [&](std::size_t of) {
            return in_effect(surface, std::string(kSurfaceTerms[of])).value_or(Property{.values = {0}});
        };
        const bool is_share = term != surface_term::efficiency;
        const Property own = curve(term), other = is_share ? curve(1 - term) : Property{.values = {0}},
                       efficiency = curve(surface_term::efficiency);
        std::vector<double> energies{kNominalEnergy};
        for (const Property* property : {&own, &other})
            energies.insert(energies.end(), property->energies.begin(), property->energies.end());
        for (const double energy : energies) {
            limit_chance(own.at(energy), 1 - other.at(energy));
            if (!is_share || own.at(energy) == 0 || efficiency.at(energy) == 0 || own.at(energy) + other.at(energy) < 1)
                continue;
            throw InputError(
                "{}: surface '{}' absorbs nothing at {:.4g} nm, so no run shows the hits that it would give; start "
                "where its REFLECTIVITY and TRANSMITTANCE add up to less than 1",
                method_.key, display_name(surface.name), kHc / energy);
        }
        const SurfaceRecord record = scene_.host_view().optics.surfaces[index];
        note_change(record.kind != SurfaceRecord::Kind::dichroic && !(is_share && record.complex_index));
        method_.surface_terms.push_back(index * surface_term::count + term);
    }

    /// Beyond its limit a chance is cut off at some energies and not at others.
    void limit_chance(double chance, double most) {
        if (chance <= 0) return;
        method_.limit = min(method_.limit, method_.value * most / chance);
        note_change(chance <= most + 1e-9);
    }

    void compare_tubes() {
        PmtSettings before = scene_.cathodes().settings(), after = probed_.cathodes().settings();
        if (before == after) return;
        for (PmtSettings* model : {&before, &after}) {
            for (PmtCategory& category : model->categories) category.qe_scale = 1;
        }
        note_change(before == after);
        const std::vector<PmtTube>& tubes = scene_.cathodes().tubes();
        for (std::size_t row = 0; row < tubes.size(); ++row) {
            if (tubes[row].qe_scale == probed_.cathodes().tubes()[row].qe_scale) continue;
            note_change(before.categories[tubes[row].category].measured == PmtCategory::Measured::at_cathode);
            method_.tubes.push_back(row);
        }
    }

    const Settings& setup_;
    const Scene &scene_, &probed_;
    bool has_time_bins_, has_changed_ = false;
    Method& method_;
};

/// Large, since the noise of a difference falls with its step.
double usual_step(const Scene& scene, const Method& method) {
    const auto has = [&](const char* part) { return method.key.find(part) != std::string::npos; };
    if (has("position"))
        return 0.005 * length([&] {
                   Bounds extent;
                   for (const Sensor& sensor : scene.sensors().list())
                       extent.add(scene.geometry().bounds(sensor.volume).transformed(sensor.pose));
                   return extent.size();
               }());
    if (has("direction")) return 0.02;
    if (method.key.ends_with(".time")) return 0.5;
    // Light in a gas, or near a threshold, follows the excess of the index over 1.
    const double excess = has("RINDEX") && !method.key.ends_with(".scale") ? std::fabs(method.value - 1) : HUGE_VAL;
    return min(std::fabs(method.value) * (has("RINDEX") ? 0.01 : 0.05), excess > 0 ? excess / 10 : HUGE_VAL);
}

}  // namespace

Settings with_value(Settings setup, const std::string& key, double value) {
    set_key(setup, fmt::format("{}={}", key, value));
    return setup;
}

double value_of(const Simulation& simulation, const std::string& key) {
    const Settings setup = with_sources_fixed(simulation, Progress());
    const auto [probe, mark] = marked(setup, key);
    const std::vector<NumericKey> known = numeric_keys(setup), probed = numeric_keys(probe);
    const auto changed = std::ranges::find_if(
        probed, [mark = mark](const NumericKey& one) { return std::fabs(one.value - mark) < 1e-6 * mark; });
    if (changed != probed.end()) {
        if (const auto found = std::ranges::find(known, changed->key, &NumericKey::key); found != known.end())
            return found->value;
    }
    const Detector& detector = simulation.scene()->detector();
    if (is_optical_key(key)) {
        const Override change = *std::ranges::find(probe.scene.overrides, std::vector{mark}, &Override::values);
        const std::optional<double> constant = replaced_constant(detector, change);
        if (change.action == Override::Action::scale) return 1;
        if (constant) return *constant;
        throw InputError("{0}: it is no one number in this detector; use {0}.scale, or give it a start as {0}=VALUE",
                         key);
    }
    if (key.starts_with("define.")) {
        for (const Define& define : detector.defines) {
            if (gdml::replacement_for({&probe.defines.back(), 1}, define.name) != nullptr) return define.value;
        }
        load_model(probe);  // for its message
    }
    throw InputError("{0}: it has no value in this setup; give it one, as {0}=VALUE", key);
}

Settings with_sources_fixed(const Simulation& simulation, const Progress& progress) {
    Settings setup = simulation.settings();
    if (setup.source.file) return setup;
    if (setup.source.sources.empty()) setup.source.sources.push_back({.kind = LightSource::Kind::automatic});
    if (std::ranges::count(setup.source.sources, LightSource::Kind::automatic, &LightSource::kind) == 0) return setup;
    const std::vector<LightSource> placed = place_sources(setup.source, *simulation.scene(), progress);
    for (std::size_t i = 0; i < placed.size(); ++i) {
        if (setup.source.sources[i].kind == LightSource::Kind::automatic) setup.source.sources[i] = placed[i];
    }
    return setup;
}

Settings setup_for_derivatives(const Simulation& simulation, const Progress& progress) {
    if (simulation.scene()->sensors().list().empty())
        throw InputError("derivatives need sensors: {}", simulation.scene()->sensors().description());
    Settings setup = with_sources_fixed(simulation, progress);
    if (setup.source.file && setup.source.file->kind == SourceFile::Kind::rays)
        throw InputError("rays make no hits; give a source of light");
    if ((setup.run.hit_mask.bits & (bit(Flag::detect) | bit(Flag::collect))) == 0 && setup.run.hit_mask.bits != 0)
        throw InputError(
            "run.hit_mask chooses photons that are not detected, and those have no scores; add SD to it, or leave it "
            "out");
    setup.run = {.seed = setup.run.seed,
                 .max_bounce = setup.run.max_bounce,
                 .max_slot = setup.run.max_slot,
                 .hit_mask = setup.run.hit_mask,
                 .save = {}};
    return setup;
}

Method method_for(const Simulation& simulation, const Parameter& parameter, double value, bool has_time_bins) {
    const std::string& key = parameter.key;
    const Settings& setup = simulation.settings();
    const Scene& scene = *simulation.scene();
    Method method{key, value};
    method.is_signed = value <= 0 || key.find("position") != std::string::npos ||
                       key.find("direction") != std::string::npos || key.ends_with(".time");
    const Settings probe = with_value(setup, key, value != 0 ? kProbe * value : 1e-3);
    const Changes changes = changes_between(setup, probe);
    if (!changes.scene && !changes.source)
        throw InputError("{}: it does not change the light, so it has no derivative", key);
    if (changes.scene && !changes.geometry &&
        (value == 0 ||
         !Classifier(setup, scene, *make_scene(scene.model(), probe.scene), has_time_bins, method).run())) {
        throw InputError(
            "{}: it is 0, or a later line of the setup takes its place, so no run shows what it would do; give it a "
            "start above 0",
            key);
    }
    method.step = parameter.step.value_or(usual_step(scene, method));
    if (!method.by_score && !(method.step > 0))
        throw InputError("{}: it goes by finite differences, and needs a step above 0; give one", key);
    return method;
}

}  // namespace lucerna
