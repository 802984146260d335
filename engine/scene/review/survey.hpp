// What the parts of the audit share: facts about the scene, and the findings so far.
#pragma once

#include <map>

#include "scene/review/review.hpp"

namespace lucerna::auditing {

using Severity = Finding::Severity;
using Kind = Finding::Kind;

/// One side of a boundary. The placement is kNone where any placement of the volume is meant.
struct Side {
    std::uint32_t volume, placement;
    auto operator<=>(const Side&) const = default;
};

class Survey {
public:
    explicit Survey(const Scene& scene);

    const Scene& scene;
    const Detector& detector;
    const Geometry& geometry;

    /// Findings of one kind, severity and `group` become one, led by the first. An empty group is kept apart.
    void add(Finding finding, const std::string& group = {});
    /// The gravest first.
    std::vector<Finding> take_findings();

    std::string_view name(std::uint32_t volume) const { return display_name(detector.volumes[volume].name); }
    const Material& material(std::uint32_t volume) const;
    /// Whether its material has a RINDEX.
    bool carries_light(std::uint32_t volume) const { return indexed_[detector.volumes[volume].material]; }
    bool any_light() const;

    /// The thickest volume of a material, or one that a surface is attached to; kNone if the world has none.
    std::uint32_t volume_of_material(std::size_t material) const { return of_material_[material]; }
    std::uint32_t volume_of_surface(std::size_t surface) const { return of_surface_[surface]; }
    /// The shortest side of its box, in mm.
    double thickness(std::uint32_t volume) const;

    /// The world's placement is kNone.
    std::uint32_t volume_of(std::uint32_t placement) const;
    Side side_of(std::uint32_t placement) const { return {volume_of(placement), placement}; }
    /// With the first cell in place of any other.
    Side as_in_border(Side side) const {
        return side.placement == kNone ? side : side_of(first_cell_of(detector, side.placement));
    }
    bool in_world(std::uint32_t placement) const { return placement == kNone || in_world_[placement]; }

    /// These take one copy of the volume, of all that the tree has.
    Affine pose(std::uint32_t volume) const;
    Finding::Place place(std::uint32_t volume) const;

private:
    struct Parent {
        std::uint32_t volume = kNone, placement = kNone;
    };

    void find_users();

    std::vector<bool> indexed_, in_world_;
    std::vector<Parent> parents_;
    std::vector<std::uint32_t> of_material_, of_surface_;
    std::vector<Finding> findings_;
    std::map<std::tuple<Kind, Severity, std::string>, std::size_t> groups_;
};

/// Whether its name or density says that light should pass through it.
bool sounds_transparent(const Material& material);

/// Three figures, in the unit that suits: "12.5 um", "1.2 m".
std::string length_text(double mm);

/// The ways in which the contact that a border needs may have been recorded, once Survey::as_in_border() has seen it.
std::vector<std::pair<Side, Side>> spellings(const Survey& survey, const BorderSurface& border);

/// The pairs of volumes that share a boundary, each in both orders, with a point of it if one is known.
struct Contacts {
    std::map<std::pair<Side, Side>, std::optional<Finding::Place>> pairs;
    /// Placements whose surface was searched finely enough to take a contact that was not seen as absent.
    std::vector<bool> fine;

    bool searched(std::uint32_t placement) const { return placement < fine.size() && fine[placement]; }
};

/// Names, ranges and units of the properties in use.
void review_properties(Survey& survey);

/// The warnings of the reader and of the optics, the sensors, and then the properties.
void review_file(Survey& survey);

/// What light meets: missing indices, and sensors. A placement that was not searched is taken to touch its
/// mother, and whatever it shares a border surface with.
void review_boundaries(Survey& survey, const Contacts& contacts);

/// Surfaces attached to nothing, and borders between volumes that do not touch.
void review_attachments(Survey& survey, const Contacts& contacts);

}  // namespace lucerna::auditing
