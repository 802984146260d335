// The orbit camera and the section's plane as lenses, and how the mouse moves them.
#pragma once

#include <span>

#include "core/affine.hpp"
#include "setup/view_settings.hpp"
#include "view/projection.hpp"

namespace lucerna::ui {

struct Basis {
    DVec3 right, up, back;  ///< `back` points at the viewer
};

DVec3 unit(Axis axis);
Basis basis_of(const Camera& camera);
/// `up` is kept upright unless the plane is seen along it.
Basis basis_of(const SectionPlane& plane, Axis up);

/// How much the picture takes in at the target, from top to bottom, in mm.
double height_of(const Camera& camera);
view::Projection projection_of(const Camera& camera, int width, int height);
view::Projection flat_projection(DVec3 centre, const Basis& basis, double height_mm, int width, int height);

/// Turned as it is, and just far enough away to show the box in a picture `aspect` times as wide as high.
Camera framing(Camera camera, const Bounds& box, double aspect);
Camera framing(Camera camera, std::span<const DVec3> points, double aspect);
/// The height of a flat picture that shows the box.
double height_to_fit(const Bounds& box, const Basis& basis, double aspect);
/// Seen from this direction.
Camera facing(Camera camera, DVec3 towards_eye);
/// A fraction of the way from one camera to another.
Camera between(const Camera& from, const Camera& to, double fraction);

/// Where a flat picture's centre goes when it is dragged, and then scaled about a point. Both are in picture heights,
/// right and up from the centre.
DVec3 moved_centre(DVec3 centre, const Basis& basis, double height_mm, DVec2 drag, DVec2 cursor, double factor);

}  // namespace lucerna::ui
