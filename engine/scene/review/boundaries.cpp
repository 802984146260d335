// What light meets where volumes touch: materials with no index, and sensors.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "optics/properties.hpp"
#include "scene/review/survey.hpp"
#include "scene/sensor_rules.hpp"

namespace lucerna::auditing {
namespace {

using Finish = OpticalSurface::Finish;

bool is_back_painted(const OpticalSurface& surface) {
    return surface.finish == Finish::polished_back_painted || surface.finish == Finish::ground_back_painted;
}

/// Whether the boundary is still one between two dielectrics, which needs the index beyond.
bool refracts(const OpticalSurface* surface) {
    using Type = OpticalSurface::Type;
    if (surface == nullptr || surface->type == Type::coated) return true;
    return surface->type == Type::dielectric && !is_back_painted(*surface) &&
           surface->finish != Finish::polished_front_painted && surface->finish != Finish::ground_front_painted;
}

/// Whether at some energy it both absorbs and has an EFFICIENCY.
bool can_detect(const OpticalSurface& surface) {
    const auto find = [&](std::string_view name) { return find_property(surface.properties, name); };
    const Property *reflected = find("REFLECTIVITY"), *passed = find("TRANSMITTANCE"), *detected = find("EFFICIENCY");
    // These two stop whatever would have crossed, and a filter stops nothing.
    using Type = OpticalSurface::Type;
    if (surface.type == Type::lut_davis || surface.type == Type::coated) return true;
    if (surface.type == Type::dichroic) return false;
    if (reflected == nullptr) return find("REALRINDEX") != nullptr && find("IMAGINARYRINDEX") != nullptr;
    std::vector<double> energies{kNominalEnergy};
    for (const Property* part : {reflected, passed, detected}) {
        if (part != nullptr) energies.insert(energies.end(), part->energies.begin(), part->energies.end());
    }
    std::ranges::sort(energies);
    for (std::size_t i = 1, count = energies.size(); i < count; ++i) {
        energies.push_back((energies[i - 1] + energies[i]) / 2);
    }
    return std::ranges::any_of(energies, [&](double energy) {
        const double absorbed = 1 - max(reflected->at(energy), 0.0) - (passed != nullptr ? passed->at(energy) : 0);
        return absorbed > 1e-7 && detected->at(energy) > 0;
    });
}

const char* why_nothing_is_absorbed(const OpticalSurface& surface) {
    if (surface.type == OpticalSurface::Type::dichroic) return "it is a dichroic filter";
    if (find_property(surface.properties, "REFLECTIVITY") == nullptr) return "its REFLECTIVITY is 1 by default";
    return find_property(surface.properties, "TRANSMITTANCE") == nullptr ? "its REFLECTIVITY is 1"
                                                                         : "it reflects or transmits everything";
}

/// Why light gives no hit at a sensor's boundary, from the least telling reason to the most; or that it does.
enum class Sight { unlit, covered, same_material, no_index, no_gap_index, mirror, sees };

class BoundaryReview {
public:
    BoundaryReview(Survey& survey, const Contacts& contacts)
        : survey_(survey),
          detector_(survey.detector),
          sensors_(survey.scene.sensors()),
          contacts_(contacts),
          skins_(detector_.volumes.size(), kNone),
          sights_(detector_.placements.size()),
          reached_(detector_.materials.size()) {
        for (const SkinSurface& skin : detector_.skins) skins_[skin.volume] = skin.surface;
        for (const OpticalSurface& surface : detector_.surfaces) {
            efficient_.push_back(has_efficiency(surface));
            detects_.push_back(efficient_.back() && can_detect(surface));
        }
        for (const BorderSurface& border : detector_.borders) {
            for (const auto& pair : spellings(survey_, border)) borders_.emplace(pair, border.surface);
        }
    }

    void run() {
        for (const auto& [pair, place] : contacts_.pairs) meet(pair.first, pair.second, place);
        assume_contacts();
        report_missing_indices();
        report_blind_sensors();
        report_ignored_tags();
    }

private:
    struct Reach {
        std::uint32_t from = kNone, to = kNone;  ///< volumes
        std::optional<Finding::Place> place;     ///< absent if the contact is only assumed
        bool through_surface = false;
    };
    struct SensorSight {
        Sight sight = Sight::unlit;
        std::uint32_t surface = kNone;
    };

    std::uint32_t surface_between(Side from, Side to) const {
        const auto border = borders_.find({survey_.as_in_border(from), survey_.as_in_border(to)});
        if (border != borders_.end()) return border->second;
        const Volume& mother = detector_.volumes[from.volume];
        const bool into_daughter = to.placement - mother.first_placement < mother.placement_count;
        const std::uint32_t near = skins_[from.volume], far = skins_[to.volume];
        return (into_daughter && far != kNone) || near == kNone ? far : near;
    }

    void assume_contacts() {
        for (std::uint32_t index = 0; index < detector_.volumes.size(); ++index) {
            if (survey_.geometry.copies(index) == 0) continue;
            const Volume& volume = detector_.volumes[index];
            for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
                if (contacts_.searched(i)) continue;
                meet({index, kNone}, survey_.side_of(i), {});
                meet(survey_.side_of(i), {index, kNone}, {});
            }
        }
        for (const BorderSurface& border : detector_.borders) {
            if (!survey_.in_world(border.from_placement) || !survey_.in_world(border.to_placement)) continue;
            for (const std::uint32_t cell : cells_of(detector_, border.to_placement)) {
                if (!contacts_.searched(cell)) meet(survey_.side_of(border.from_placement), survey_.side_of(cell), {});
            }
        }
    }

    void meet(Side from, Side to, const std::optional<Finding::Place>& place) {
        if (!survey_.carries_light(from.volume)) return;
        const std::uint32_t role = to.placement == kNone ? Sensors::none : sensors_.role(to.placement);
        if (role >= Sensors::on_entry) {
            sights_[to.placement].sight = Sight::sees;
            return;
        }
        // Nothing comes out of a sensor that takes every photon as it enters.
        if (from.placement != kNone && sensors_.role(from.placement) >= Sensors::on_entry) return;

        const std::uint32_t surface = surface_between(from, to);
        if (role == Sensors::by_surface) {
            const Sight sight = sight_through(surface, from.volume, to.volume);
            if (sight > sights_[to.placement].sight) sights_[to.placement] = {sight, surface};
        }
        if (survey_.carries_light(to.volume)) return;
        Reach& reach = reached_[detector_.volumes[to.volume].material];
        const bool telling = reach.to == kNone || (surface != kNone && !reach.through_surface);
        if (telling && refracts(surface == kNone ? nullptr : &detector_.surfaces[surface])) {
            reach = {from.volume, to.volume, place, surface != kNone};
        }
    }

    Sight sight_through(std::uint32_t index, std::uint32_t from, std::uint32_t to) const {
        if (index != kNone && survey_.scene.cathodes().use(index) != SurfaceUse::ordinary) return Sight::sees;
        if (index == kNone || !efficient_[index]) return Sight::covered;
        const OpticalSurface& surface = detector_.surfaces[index];
        if (!detects_[index]) return Sight::mirror;
        if (is_back_painted(surface) && find_property(surface.properties, "RINDEX") == nullptr) {
            return Sight::no_gap_index;
        }
        if (!refracts(&surface)) return Sight::sees;
        if (surface.type != OpticalSurface::Type::coated &&
            detector_.volumes[from].material == detector_.volumes[to].material)
            return Sight::same_material;
        return survey_.carries_light(to) ? Sight::sees : Sight::no_index;
    }

    void report_missing_indices() {
        if (!survey_.any_light()) {
            survey_.add({Severity::error, Kind::missing_index,
                         "no material in the world has a RINDEX, so every photon ends at its first boundary",
                         "give RINDEX to the materials that light should cross", detector_.file});
        }
        for (std::size_t i = 0; i < reached_.size(); ++i) {
            const Reach& reach = reached_[i];
            if (reach.to == kNone) continue;
            const Material& material = detector_.materials[i];
            const bool meant_clear = reach.through_surface || sounds_transparent(material) ||
                                     find_property(material.properties, "ABSLENGTH") != nullptr;
            survey_.add({meant_clear ? Severity::warning : Severity::note, Kind::missing_index,
                         fmt::format("material '{}' has no RINDEX, so light from '{}' ends {} '{}'{}",
                                     display_name(material.name), survey_.name(reach.from),
                                     reach.place ? "on" : "if it reaches", survey_.name(reach.to),
                                     reach.through_surface ? ", whose dielectric surface then does nothing" : ""),
                         meant_clear ? "give it a RINDEX if light should enter or reflect"
                                     : "that is right for a black body; to reflect, it needs a surface",
                         material.origin, reach.to, reach.place},
                        "materials");
        }
    }

    /// The cause, and the remedy.
    std::pair<std::string, std::string> explain(SensorSight seen, bool tagged) const {
        const std::string name(seen.surface == kNone ? "" : display_name(detector_.surfaces[seen.surface].name));
        const std::string metal = "make the surface dielectric_metal";
        switch (seen.sight) {
            case Sight::mirror:
                return {
                    fmt::format("surface '{}' absorbs nothing, as {}, and EFFICIENCY counts only for absorbed photons",
                                name, why_nothing_is_absorbed(detector_.surfaces[seen.surface])),
                    fmt::format("lower its REFLECTIVITY, as with surface.{}.REFLECTIVITY=0{}", name,
                                tagged ? ", or set sensors.rule=tagged" : "")};
            case Sight::no_gap_index:
                return {fmt::format("surface '{}' is back-painted but has no RINDEX", name), metal};
            case Sight::no_index:
                return {fmt::format("surface '{}' is dielectric and the sensor has no RINDEX, so photons end before "
                                    "EFFICIENCY counts",
                                    name),
                        metal + ", or give the sensor's material a RINDEX"};
            case Sight::same_material:
                return {fmt::format("surface '{}' is dielectric and has one material on both sides, so it is skipped",
                                    name),
                        metal};
            case Sight::covered:
                return {"wherever light arrives, another surface or none takes the place of the one with EFFICIENCY",
                        "attach that surface as a border from the volume that the light comes through"};
            default:
                return {"no material that touches them has a RINDEX",
                        "give a RINDEX to the window or medium before them"};
        }
    }

    std::string counted(std::size_t count, const Sensor& first) const {
        const std::size_t all = sensors_.list().size();
        if (count == 1)
            return fmt::format("{} '{}'", all == 1 ? "the only sensor" : "sensor", survey_.name(first.volume));
        return fmt::format("{} sensors, such as '{}',",
                           count == all ? fmt::format("all {}", all) : fmt::format("{} of the {}", count, all),
                           survey_.name(first.volume));
    }

    void report_blind_sensors() {
        if (!survey_.any_light()) return;
        struct Blind {
            std::size_t count = 0;
            const Sensor* first = nullptr;
        };
        std::map<std::pair<Sight, std::uint32_t>, Blind> groups;
        std::size_t total = 0;
        for (const Sensor& sensor : sensors_.list()) {
            const std::uint32_t placement = sensor.path.back();
            SensorSight seen = sights_[placement];
            if (seen.sight <= Sight::covered) {
                // Light may come through a neighbour that only the search can find, or by way of a daughter.
                if (!contacts_.searched(placement) || detector_.volumes[sensor.volume].placement_count > 0) continue;
                seen.surface = kNone;
            }
            if (seen.sight == Sight::sees) continue;
            Blind& group = groups[{seen.sight, seen.surface}];
            if (group.count++ == 0) group.first = &sensor;
            ++total;
        }
        for (const auto& [key, group] : groups) {
            const Sensor& first = *group.first;
            const auto [cause, remedy] = explain({key.first, key.second}, tagged()[first.path.back()]);
            const Bounds& box = survey_.geometry.bounds(first.volume);
            survey_.add(
                {total == sensors_.list().size() ? Severity::error : Severity::warning, Kind::blind_sensor,
                 fmt::format("{} can never give a hit: {}", counted(group.count, first), cause), remedy,
                 key.second != kNone ? detector_.surfaces[key.second].origin : detector_.volumes[first.volume].origin,
                 first.volume, Finding::Place{first.position, box.empty() ? 1 : length(box.size())}},
                fmt::to_string(int(key.first)));
        }
    }

    const std::vector<bool>& tagged() {
        if (tagged_.empty()) tagged_ = tagged_as_sensors(detector_);
        return tagged_;
    }

    void report_ignored_tags() {
        if (sensors_.rule() != Sensors::Rule::efficiency || sensors_.list().empty()) return;
        std::set<std::uint32_t> reported;
        std::vector<bool> with_sensors(detector_.placements.size());
        for (const Sensor& sensor : sensors_.list()) {
            for (const std::uint32_t placement : sensor.path) with_sensors[placement] = true;
        }
        for (std::uint32_t i = 0; i < detector_.placements.size(); ++i) {
            const std::uint32_t volume = detector_.placements[i].volume;
            if (!tagged()[i] || !survey_.in_world(i) || with_sensors[i]) continue;
            if (!reported.insert(volume).second) continue;
            survey_.add({Severity::warning, Kind::blind_sensor,
                         fmt::format("'{}' is tagged as a photon detector, but has no surface with an EFFICIENCY and "
                                     "so gives no hits",
                                     survey_.name(volume)),
                         "attach such a surface, or set sensors.rule=tagged", detector_.volumes[volume].origin, volume},
                        "tags");
        }
    }

    Survey& survey_;
    const Detector& detector_;
    const Sensors& sensors_;
    const Contacts& contacts_;
    std::vector<std::uint32_t> skins_;       ///< by volume
    std::vector<bool> efficient_, detects_;  ///< by surface
    std::map<std::pair<Side, Side>, std::uint32_t> borders_;
    std::vector<SensorSight> sights_;  ///< by placement
    std::vector<Reach> reached_;       ///< by material, for those with no index
    std::vector<bool> tagged_;
};

}  // namespace

void review_boundaries(Survey& survey, const Contacts& contacts) { BoundaryReview(survey, contacts).run(); }

}  // namespace lucerna::auditing
