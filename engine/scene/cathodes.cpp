#include "scene/cathodes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "geometry/trace.hpp"
#include "scene/sensor_rules.hpp"

namespace lucerna {
namespace {

constexpr double kBlue = 420;  // nm

std::string label_of(const PmtCategory& category) {
    const bool renamed = !category.tube.empty() && category.tube != category.name;
    return renamed ? fmt::format("{} ({})", category.name, category.tube) : category.name;
}

bool is_cathode(SurfaceUse use) { return use == SurfaceUse::films || use == SurfaceUse::ideal; }

double index_of(const Detector& detector, std::uint32_t volume) {
    const Property* index = find_property(detector.materials[detector.volumes[volume].material].properties, "RINDEX");
    return index != nullptr ? index->at(kHc / kBlue) : 0;
}

/// Of a border's two placements, the vacuum: the daughter or, of two neighbours, the one of lower index.
std::uint32_t inner_side(const Detector& detector, const BorderSurface& border) {
    const std::uint32_t from = border.from_placement, to = border.to_placement;
    if (from == kNone || to == kNone) return from == kNone ? to : from;
    const auto holds = [&](std::uint32_t outer, std::uint32_t inner) {
        const Volume& volume = detector.volumes[detector.placements[outer].volume];
        return inner - volume.first_placement < volume.placement_count;
    };
    if (holds(from, to) || holds(to, from)) return holds(from, to) ? to : from;
    const auto index = [&](std::uint32_t placement) {
        return index_of(detector, detector.placements[placement].volume);
    };
    return index(from) < index(to) ? from : to;
}

/// The length of the first material that a ray crosses after its last stretch in a sensor.
float length_beyond(const Detector& detector, const Trace& trace, std::uint32_t sensor_volume, double reach) {
    const std::vector<Crossing>& crossings = trace.crossings;
    std::size_t first = crossings.size();
    for (std::size_t i = 0; i < crossings.size() && crossings[i].distance <= reach; ++i) {
        if (crossings[i].volume == sensor_volume) first = i + 1;
    }
    const auto material = [&](std::size_t i) {
        return crossings[i].volume == kNone ? kNone : detector.volumes[crossings[i].volume].material;
    };
    for (std::size_t i = first + 1; i < crossings.size(); ++i) {
        if (material(i) != material(first)) return float(crossings[i].distance - crossings[first].distance);
    }
    return 0;
}

/// A wavelength at which a tube's QE is more than its films absorb, if there is one.
std::optional<float> impossible_qe(const PmtView& tables, const PmtCategory& category, PmtTube tube) {
    for (const double energy : category.qe.x.empty() ? std::vector{kHc / kBlue} : category.qe.x) {
        const PmtWindow window = own_window(tables, tube, float(kHc / energy));
        if (window.qe() > 0 && window.conversion() >= 1) return window.wavelength;
    }
    return std::nullopt;
}

/// Whether most of these tubes have their backs to the middle of them all.
bool face_outwards(const std::vector<const Sensor*>& tubes, DVec3 front) {
    DVec3 middle{};
    for (const Sensor* tube : tubes) middle = middle + tube->position / double(tubes.size());
    const auto outwards = std::ranges::count_if(tubes, [&](const Sensor* tube) {
        const DVec3 away = tube->position - middle;
        return dot(normalize(tube->pose.vector(front)), away) > 0.3 * length(away) + 1e-6;
    });
    return 4 * std::size_t(outwards) > 3 * tubes.size();
}

}  // namespace

SensorSettings with_whole_tubes(SensorSettings sensors, const PmtSettings& model) {
    if (!model.volumes.empty()) sensors.groups.push_back({model.volumes, {}, {1}});
    return sensors;
}

Cathodes::Cathodes(const Detector& detector, const Geometry& geometry, PmtSettings settings)
    : settings_(std::move(settings)),
      uses_(detector.surfaces.size(), SurfaceUse::ordinary),
      enclosed_(detector.placements.size(), SurfaceUse::ordinary) {
    if (!settings_.enabled) return;
    choose_surfaces(detector);
    find_enclosed(detector, geometry);
}

void Cathodes::choose_surfaces(const Detector& detector) {
    std::vector<bool> attached(detector.surfaces.size());
    for (const SkinSurface& skin : detector.skins) attached[skin.surface] = true;
    for (const BorderSurface& border : detector.borders) attached[border.surface] = true;

    std::vector<std::string> names;
    for (std::size_t i = 0; i < uses_.size(); ++i) {
        const std::string& name = detector.surfaces[i].name;
        if (!attached[i]) continue;
        names.emplace_back(display_name(name));
        if (name.starts_with('@')) uses_[i] = SurfaceUse::films;
        if (name.starts_with('#')) uses_[i] = SurfaceUse::ideal;
    }
    for (const std::string& glob : split_list(settings_.surfaces, ',')) {
        if (glob.empty()) continue;
        bool found = false;
        for (std::size_t i = 0; i < uses_.size(); ++i) {
            const std::string& name = detector.surfaces[i].name;
            if (!attached[i] || !(matches_glob(glob, name) || matches_glob(glob, display_name(name)))) continue;
            uses_[i] = SurfaceUse::films;
            found = true;
        }
        if (found) continue;
        const auto near = closest_match(glob, names);
        throw InputError("{}: no optical surface in use is named '{}', as pmt.surfaces asks; {}", detector.file, glob,
                         near ? fmt::format("did you mean '{}'?", *near)
                              : "give an <opticalsurface>'s name, or name bare sensor volumes in pmt.volumes");
    }
    if (!settings_.volumes.empty()) uses_.back() = SurfaceUse::whole_tube;
}

void Cathodes::find_enclosed(const Detector& detector, const Geometry& geometry) {
    std::vector<SurfaceUse> skins(detector.volumes.size(), SurfaceUse::ordinary);
    for (const SkinSurface& skin : detector.skins) skins[skin.volume] = uses_[skin.surface];
    for (std::size_t i = 0; i < enclosed_.size(); ++i) enclosed_[i] = skins[detector.placements[i].volume];
    for (const BorderSurface& border : detector.borders) {
        if (!is_cathode(uses_[border.surface])) continue;
        const std::uint32_t inner = inner_side(detector, border);
        for (const std::uint32_t cell : cells_of(detector, inner)) {
            if (cell != kNone && enclosed_[cell] != SurfaceUse::films) enclosed_[cell] = uses_[border.surface];
        }
    }
    const std::vector<bool> in_world = placements_in_world(detector, geometry);
    for (std::size_t i = 0; i < enclosed_.size(); ++i) {
        if (!in_world[i]) enclosed_[i] = SurfaceUse::ordinary;
    }
}

ModelledSensors Cathodes::sensors() const {
    ModelledSensors found;
    for (const SurfaceUse use : uses_) found.surfaces.push_back(is_cathode(use));
    for (std::uint32_t i = 0; i < enclosed_.size(); ++i) {
        if (is_cathode(enclosed_[i])) found.placements.push_back(i);
    }
    return found;
}

SurfaceUse Cathodes::use_on(const Sensors& sensors, SensorRow row) const {
    const std::uint32_t placement = sensors[row].path.back(), role = sensors.role(placement);
    if (role == whole_tube_role_) return SurfaceUse::whole_tube;
    return role == Sensors::by_surface ? enclosed_[placement] : SurfaceUse::ordinary;
}

void Cathodes::compile(const Detector& detector, const Geometry& geometry, const Sensors& sensors, Arena& arena) {
    tubes_.resize(sensors.list().size());
    if (!settings_.enabled) return;
    if (!settings_.volumes.empty()) {
        for (const Sensor& sensor : sensors.list()) {
            // The last group wins any placement that it names, so it has the highest role.
            const std::uint32_t role = sensors.role(sensor.path.back());
            if (whole_tube_role_ == kNone || role > whole_tube_role_) whole_tube_role_ = role;
        }
    }
    assign_tubes(detector, sensors);
    measure_glass(detector, geometry, sensors);
    if (acts_) {
        tables_ = PmtTables(settings_.categories, arena);
        use_table_ = arena.add(uses_);
        tube_table_ = arena.add(tubes_);
    }
    review(detector, sensors, tables_.view(arena.data()));
}

void Cathodes::assign_tubes(const Detector& detector, const Sensors& sensors) {
    std::vector<std::uint32_t> ids, missing;
    ids.reserve(tubes_.size());
    for (const Sensor& sensor : sensors.list()) ids.push_back(sensor.id);
    const std::vector<std::optional<PmtEntry>> entries = settings_.find(ids);

    std::map<std::string, std::size_t> counts;
    std::vector<std::size_t> by_category(settings_.categories.size());
    for (std::size_t row = 0; row < tubes_.size(); ++row) {
        const SurfaceUse use = use_on(sensors, SensorRow(row));
        const std::optional<PmtEntry>& entry = entries[row];
        const bool small = entry && settings_.categories[entry->category].is_small();
        if (use == SurfaceUse::ideal) {
            ++counts["ideal"];
        } else if (!entry) {
            if (use != SurfaceUse::ordinary) missing.push_back(ids[row]);
        } else if (use != SurfaceUse::ordinary || small) {
            tubes_[row] = {entry->category, float(entry->qe_scale)};
            has_small_tubes_ = has_small_tubes_ || use == SurfaceUse::ordinary;
            ++by_category[entry->category];
        }
    }
    if (!missing.empty()) {
        std::ranges::sort(missing);
        throw InputError(
            "{}: the PMT model has no tube for the sensors with ids {}; add them to the ids of a category in [pmt], or "
            "give one category no ids so that it takes all the rest",
            detector.file, summarise_ids(missing));
    }

    for (std::size_t i = 0; i < by_category.size(); ++i) {
        if (by_category[i] > 0) counts[label_of(settings_.categories[i])] += by_category[i];
    }
    acts_ = !counts.empty();
    for (const auto& [name, count] : counts)
        description_ += fmt::format("{}{} {}", description_.empty() ? "PMT model: " : ", ", count, name);
}

void Cathodes::measure_glass(const Detector& detector, const Geometry& geometry, const Sensors& sensors) {
    constexpr std::uint32_t kMaxCrossings = 32;
    const auto needs_glass = [&](std::size_t row) {
        return use_on(sensors, SensorRow(row)) == SurfaceUse::films &&
               settings_.categories[tubes_[row].category].measured == PmtCategory::Measured::in_air;
    };
    std::vector<Ray> rays;
    std::map<std::uint32_t, std::size_t> ray_of_placement;
    for (std::size_t row = 0; row < tubes_.size(); ++row) {
        const Sensor& sensor = sensors.list()[row];
        if (needs_glass(row) && ray_of_placement.try_emplace(sensor.path.back(), rays.size()).second)
            rays.push_back({sensor.position, normalize(sensor.pose.vector(settings_.front))});
    }
    if (rays.empty()) return;

    const std::vector<Trace> traces = trace_rays(*make_cpu_backend(1), geometry, rays, kMaxCrossings);
    for (std::size_t row = 0; row < tubes_.size(); ++row) {
        if (!needs_glass(row)) continue;
        const Sensor& sensor = sensors.list()[row];
        tubes_[row].glass_thickness = length_beyond(detector, traces[ray_of_placement[sensor.path.back()]],
                                                    sensor.volume, geometry.bounds(sensor.volume).reach());
    }
}

void Cathodes::review(const Detector& detector, const Sensors& sensors, const PmtView& tables) {
    const std::vector<std::uint32_t> cathodes = this->sensors().placements;
    if (!acts_ && cathodes.empty() && !settings_.categories.empty()) {
        notes_.push_back(fmt::format(
            "{}: the PMT model acts on no sensor; name a photocathode in pmt.surfaces, or bare tubes in pmt.volumes",
            detector.file));
    }
    for (const std::uint32_t placement : cathodes) {
        if (sensors.role(placement) == Sensors::by_surface) continue;
        notes_.push_back(fmt::format(
            "{}: the photocathode round '{}' acts as an ordinary surface, since the choice of sensors leaves it out or "
            "detects on entry; set sensors.rule=auto to model it",
            detector.file, display_name(detector.volumes[detector.placements[placement].volume].name)));
        break;
    }

    std::vector<const Sensor*> bare;
    for (std::size_t row = 0; row < tubes_.size(); ++row) {
        if (use_on(sensors, SensorRow(row)) == SurfaceUse::whole_tube) bare.push_back(&sensors.list()[row]);
    }
    if (face_outwards(bare, settings_.front)) {
        notes_.push_back(fmt::format(
            "{}: the tubes of pmt.volumes face outwards, and their backs are black; if they should look inwards, "
            "reverse pmt.front, as from \"+z\" to \"-z\"",
            detector.file));
    }

    std::map<std::uint32_t, PmtTube> brightest;
    for (const PmtTube& tube : tubes_) {
        if (tube.category == kNone || settings_.categories[tube.category].is_small()) continue;
        PmtTube& known = brightest.try_emplace(tube.category, tube).first->second;
        known.qe_scale = std::max(known.qe_scale, tube.qe_scale);
    }
    for (const auto& [index, tube] : brightest) {
        const PmtCategory& category = settings_.categories[index];
        if (const std::optional<float> wavelength = impossible_qe(tables, category, tube)) {
            notes_.push_back(fmt::format(
                "PMT category '{}': at {:.0f} nm a QE scale of {:.3g} asks for more electrons than the films absorb "
                "photons, so every absorbed photon frees one; check the QE and the films",
                category.name, *wavelength, tube.qe_scale));
        }
    }
}

CathodeView Cathodes::view(const std::byte* base) const {
    return {tables_.view(base),
            use_table_.in(base),
            tube_table_.in(base),
            to_float(normalize(settings_.front)),
            float(settings_.back_reflectivity.value_or(-1)),
            has_small_tubes_};
}

}  // namespace lucerna
