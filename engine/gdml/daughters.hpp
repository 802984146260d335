#pragma once

#include "gdml/reader.hpp"

namespace lucerna::gdml {

/// The placements of a volume, gathered apart so that they reach the detector in one range, after any cells.
class Daughters {
public:
    /// `origin` is the mother's.
    Daughters(Reader& reader, std::string origin) : reader_(reader), origin_(std::move(origin)) {}

    std::size_t size() const { return placements_.size(); }
    /// Throws InputError if that many more would pass the limit.
    void check_room(std::size_t count) const;
    void add(Placement placement, std::uint32_t physvol);
    /// Adds a placement that is a physical volume of its own.
    void add(Placement placement) { add(std::move(placement), reader_.physvol_count++); }

    /// Adds the mother with these daughters to the detector, and returns its index.
    std::uint32_t finish(Volume mother, VolumeFacts facts);

private:
    Reader& reader_;
    std::string origin_;
    std::vector<Placement> placements_;
    std::vector<std::uint32_t> physvols_;
};

/// Adds a volume whose placements are in the detector already. An `original` of kNone means itself.
std::uint32_t add_volume(Reader& reader, Volume volume, VolumeFacts facts);

}  // namespace lucerna::gdml
