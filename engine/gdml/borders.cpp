#include "gdml/borders.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace lucerna::gdml {
namespace {

/// Marks the cells of each replica, division and parameterisation as one physical volume.
void group_cells(Reader& reader) {
    Detector& detector = reader.detector;
    std::vector<std::uint32_t> firsts(reader.physvol_count, kNone);
    for (std::uint32_t i = 0; i < detector.placements.size(); ++i) {
        std::uint32_t& first = firsts[reader.physvol_of[i]];
        if (first == kNone) first = i;
        if (first == i) continue;
        detector.placements[i].first_cell = first;
        detector.cells.try_emplace(first, 1, first).first->second.push_back(i);
    }
}

/// Whether each placement lies within a volume that is somewhere placed as a mirror image.
std::vector<bool> within_reflections(const Detector& detector) {
    std::vector<bool> volumes(detector.volumes.size()), placements(detector.placements.size());
    for (std::size_t index = detector.volumes.size(); index-- > 0;) {
        const Volume& volume = detector.volumes[index];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            if (volumes[index]) placements[i] = true;
            if (volumes[index] || detector.placements[i].pose.determinant() < 0)
                volumes[detector.placements[i].volume] = true;
        }
    }
    return placements;
}

class BorderAttacher {
public:
    explicit BorderAttacher(Reader& reader)
        : reader_(reader), detector_(reader.detector), reflected_(within_reflections(detector_)) {
        for (std::uint32_t i = 0; i < detector_.placements.size(); ++i) {
            if (detector_.placements[i].first_cell != kNone) continue;
            Bearers& bearers = named_.try_emplace(detector_.placements[i].name, Bearers{i}).first->second;
            if (reader.physvol_of[i] < reader.physvol_of[bearers.first]) bearers.first = i;
            ++bearers.count;
        }
    }

    void attach(const NamedBorder& border) {
        const std::string place = fmt::format("{}: <bordersurface> '{}'", border.origin, border.name);
        const Bearers *from = find_named(named_, border.from), *to = find_named(named_, border.to);
        if (from == nullptr && !is_world(border.from, to, place)) return report_unknown(border.from, place);
        if (to == nullptr && !is_world(border.to, from, place)) return report_unknown(border.to, place);
        const std::pair sides(from != nullptr ? from->first : kNone, to != nullptr ? to->first : kNone);
        if (const auto [first, is_new] = taken_.try_emplace(sides, &border); !is_new) {
            if (first->second->surface == border.surface) return;
            return reader_.warnings.add("second border", [&, &origin = first->second->origin] {
                return fmt::format("{}: is ignored, as in Geant4, for the one at {}; remove one", place, origin);
            });
        }
        for (const Bearers* side : {from, to}) {
            if (side != nullptr) review(*side, place);
        }
        detector_.borders.push_back({border.name, border.surface, sides.first, sides.second});
    }

private:
    /// A name means the first physical volume that bears it, and so all the cells of that one.
    struct Bearers {
        std::uint32_t first;
        std::size_t count = 0;
    };

    /// Geant4's writer gives a border the name of the world's placement, which the file does not hold.
    bool is_world(const std::string& name, const Bearers* other, const std::string& place) {
        const Volume& world = detector_.volumes[detector_.world];
        if (other == nullptr) return false;
        if (display_name(name) == fmt::format("{}_PV", display_name(world.name))) return true;
        if (other->first - world.first_placement >= world.placement_count) return false;
        if (!world_name_.empty()) return name == world_name_;
        std::vector<std::string> shown;
        for (const std::string& known : names_in(named_)) shown.emplace_back(display_name(known));
        if (closest_match(display_name(name), shown)) return false;
        world_name_ = name;
        reader_.warnings.add("border with the world", [&] {
            return fmt::format("{}: no physvol is named '{}', so it is taken for the world; if so, write {}_PV", place,
                               name, display_name(world.name));
        });
        return true;
    }

    void report_unknown(const std::string& name, const std::string& place) {
        const auto describe = [&] {
            return fmt::format("{}: no physvol is named '{}'{}", place, name,
                               suggestion(name, names_in(named_),
                                          fmt::format("; if it is the world's, write {}_PV",
                                                      display_name(detector_.volumes[detector_.world].name))));
        };
        if (std::ranges::none_of(reader_.volumes, [](auto& volume) { return volume.second.index == kNone; }))
            throw InputError("{}", describe());
        reader_.warnings.add("lost border", describe);
    }

    void review(const Bearers& side, const std::string& place) {
        const std::string& name = detector_.placements[side.first].name;
        if (side.count > 1) {
            reader_.warnings.add("repeated physvol", [&] {
                return fmt::format(
                    "{}: {} physvols are named '{}', and as in Geant4 only the first has this border; "
                    "name each apart and give each a border, or use a skin",
                    place, side.count, name);
            });
        }
        if (reflected_[side.first]) {
            reader_.warnings.add("reflected border", [&] {
                return fmt::format(
                    "{}: '{}' lies in a volume that is placed as a mirror image. The border acts there "
                    "too, but Geant4 gives reflected copies none; for the same light in Geant4, place "
                    "that volume without a reflection",
                    place, name);
            });
        }
    }

    Reader& reader_;
    Detector& detector_;
    std::vector<bool> reflected_;
    NameMap<Bearers> named_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, const NamedBorder*> taken_;
    std::string world_name_;
};

}  // namespace

void attach_borders(Reader& reader) {
    if (reader.borders.empty()) return;
    group_cells(reader);
    BorderAttacher attacher(reader);
    for (const NamedBorder& border : reader.borders) attacher.attach(border);
}

}  // namespace lucerna::gdml
