#include "gdml/daughters.hpp"

#include "gdml/limits.hpp"

namespace lucerna::gdml {

void Daughters::check_room(std::size_t count) const {
    if (reader_.detector.placements.size() + size() + count <= kMaxPlacements) return;
    throw InputError("{}: the detector passes the limit of {} placements here; group them in volumes that are repeated",
                     origin_, kMaxPlacements);
}

void Daughters::add(Placement placement, std::uint32_t physvol) {
    check_room(1);
    placements_.push_back(std::move(placement));
    physvols_.push_back(physvol);
}

std::uint32_t Daughters::finish(Volume mother, VolumeFacts facts) {
    facts.depth = 0;
    for (const Placement& placement : placements_) {
        facts.depth = max(facts.depth, reader_.volume_facts[placement.volume].depth + 1);
    }
    if (facts.depth > kMaxVolumeDepth) {
        throw InputError("{}: volumes are nested more than {} deep in '{}'", origin_, kMaxVolumeDepth, mother.name);
    }
    std::vector<Placement>& all = reader_.detector.placements;
    mother.first_placement = std::uint32_t(all.size());
    mother.placement_count = std::uint32_t(size());
    all.insert(all.end(), std::make_move_iterator(placements_.begin()), std::make_move_iterator(placements_.end()));
    reader_.physvol_of.insert(reader_.physvol_of.end(), physvols_.begin(), physvols_.end());
    return add_volume(reader_, std::move(mother), std::move(facts));
}

std::uint32_t add_volume(Reader& reader, Volume volume, VolumeFacts facts) {
    const auto index = std::uint32_t(reader.detector.volumes.size());
    if (facts.original == kNone) facts.original = index;
    reader.detector.volumes.push_back(std::move(volume));
    reader.volume_facts.push_back(std::move(facts));
    return index;
}

}  // namespace lucerna::gdml
