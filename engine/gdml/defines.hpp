// <define>, and the positions, rotations and scales that other elements hold or refer to.
#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

void read_defines(const Element& section);
/// The one that applies to a define of this name, or null.
const Replacement* replacement_for(std::span<const Replacement> replacements, std::string_view name);
/// Throws InputError for a replacement that has had no effect.
void check_replacements(const Reader& reader);

/// Turns about x, then y, then z.
Affine rotation_from(DVec3 angles);

struct Transform {
    DVec3 position{}, angles{}, scale{1, 1, 1};

    /// Takes a position, rotation or scale, or a reference to one, whose tag starts with `prefix`.
    /// Returns false for any other element.
    bool read(const Element& element, std::string_view prefix = {});

    /// For a part of a solid, which turns by the angles.
    Affine solid_pose() const;
    /// For a volume, which turns against them.
    Affine placement_pose() const;
};

}  // namespace lucerna::gdml
