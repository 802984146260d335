#include "gdml/slices.hpp"

#include <algorithm>

#include "gdml/primitives.hpp"
#include "gdml/solids.hpp"

namespace lucerna::gdml {
namespace {

using namespace shapes;

/// How far a row of cells may pass its mother through rounding, as a fraction of the mother.
constexpr double kSlack = 1e-9;

[[noreturn]] void reject(const Slicing& slicing, std::string_view cause) {
    throw Unusable("{}: <{}>: {}", slicing.origin, slicing.division ? "divisionvol" : "replicavol", cause);
}

/// Cells of one width, from `start` along an axis.
struct Row {
    int count;
    double start, width;

    double edge(int i) const { return start + i * width; }
    double middle(int i) const { return start + (i + 0.5) * width; }
    bool within(double low, double high) const {
        return start >= low - kSlack * (high - low) && edge(count) <= high + kSlack * (high - low);
    }
};

Affine shift_along(Axis axis, double distance) {
    DVec3 shift{};
    shift[int(axis)] = distance;
    return Affine::translation(shift);
}

Slices box_slices(Box box, Axis axis, Row row) {
    box.half[int(axis)] = row.width / 2;
    return {row.count, true, Form::box, [=](int i) { return Cell{box, shift_along(axis, row.middle(i))}; }};
}

/// Wedges of `solid` that span `first` in their own frames, each turned by an edge of the row.
Slices wedges(Revolution solid, Form form, PhiRange first, Row row) {
    solid.phi = first;
    return {row.count, true, form, [=](int i) { return Cell{solid, Affine::rotation(2, row.edge(i))}; }};
}

/// The part of `solid` between two heights, centred on z = 0.
Cell layer(const Revolution& solid, double from, double to) {
    const double low = min(from, to), high = max(from, to), middle = (low + high) / 2;
    const std::vector<ZPlane> planes = planes_of(solid);
    std::vector<ZPlane> kept;
    for (std::size_t i = 1; i < planes.size(); ++i) {
        const ZPlane &a = planes[i - 1], &b = planes[i];
        if (a.z == b.z || min(high, max(a.z, b.z)) - max(low, min(a.z, b.z)) <= kSlack * (high - low)) continue;
        for (const double z : {clamp(a.z, low, high), clamp(b.z, low, high)}) {
            const double t = (z - a.z) / (b.z - a.z);
            kept.push_back({z - middle, std::lerp(a.rmin, b.rmin, t), std::lerp(a.rmax, b.rmax, t)});
        }
    }
    return {revolve(kept, solid.phi, solid.sides), shift_along(Axis::z, middle)};
}

Slices layers(const Revolution& solid, Form form, Row row) {
    return {row.count, form == Form::tube, form, [=](int i) { return layer(solid, row.edge(i), row.edge(i + 1)); }};
}

bool has_planes(Form form) {
    return form == Form::tube || form == Form::cone || form == Form::polycone || form == Form::polyhedra;
}

/// Replica cells of any solid: what it has in common with a slab, a shell or a wedge.
Slices clipped_cells(Reader& reader, std::uint32_t mother, const Slicing& slicing, Row row) {
    const auto cell = [&reader, mother, slicing, row](int i) {
        constexpr double kFar = 1e7;  // mm
        Cell tool;
        if (slicing.axis == Axis::rho) {
            tool.shape = revolve({{-kFar, row.edge(i), row.edge(i + 1)}, {kFar, row.edge(i), row.edge(i + 1)}}, {});
        } else if (slicing.axis == Axis::phi) {
            tool = {revolve({{-kFar, 0, kFar}, {kFar, 0, kFar}}, phi_range(-row.width / 2, row.width)),
                    Affine::rotation(2, row.middle(i))};
        } else {
            tool = box_slices({{kFar, kFar, kFar}}, slicing.axis, row).cell(i);
        }
        const std::uint32_t solid = add_solid(reader, {slicing.name, std::move(tool.shape), slicing.origin});
        return Cell{Boolean{Boolean::Operation::intersect, {{mother, tool.pose.inverse()}, {solid, {}}}}, tool.pose};
    };
    return {row.count, false, Form::other, cell};
}

Slices replicate(Reader& reader, std::uint32_t mother, const Slicing& slicing) {
    const Axis axis = slicing.axis;
    if (slicing.number < 1 || slicing.width <= 0) reject(slicing, "number and width must be positive");
    if (axis == Axis::rho && slicing.offset < 0) reject(slicing, "an offset in rho must not be negative");
    const bool centred = axis != Axis::rho && axis != Axis::phi;
    const Row row{slicing.number, centred ? -0.5 * slicing.number * slicing.width : slicing.offset, slicing.width};
    const Form form = reader.solid_facts[mother].form;
    const Shape& shape = reader.detector.solids[mother].shape;

    if (const auto* box = std::get_if<Box>(&shape); box && centred) {
        if (row.within(-box->half[int(axis)], box->half[int(axis)])) return box_slices(*box, axis, row);
    }
    if (const auto* solid = std::get_if<Revolution>(&shape); solid && has_planes(form)) {
        const std::vector<ZPlane> planes = planes_of(*solid);
        const ZPlane first = planes.front(), last = planes.back();
        if (axis == Axis::z && row.within(min(first.z, last.z), max(first.z, last.z))) return layers(*solid, form, row);
        if (axis == Axis::rho && form == Form::tube && row.within(first.rmin, first.rmax)) {
            return {row.count, false, form, [=, phi = solid->phi](int i) {
                        const double rmin = row.edge(i), rmax = row.edge(i + 1);
                        return Cell{revolve({{first.z, rmin, rmax}, {last.z, rmin, rmax}}, phi)};
                    }};
        }
        const double start = row.start + std::remainder(solid->phi.start - row.start, kTwoPi);
        if (axis == Axis::phi && solid->sides == 0 &&
            (solid->phi.full() || row.within(start, start + solid->phi.span))) {
            return wedges(*solid, form, phi_range(-row.width / 2, row.width), {row.count, row.middle(0), row.width});
        }
    }
    return clipped_cells(reader, mother, slicing, row);
}

/// Works out whichever of the number and the width is 0, for a mother that starts at `low`.
Row division_row(const Slicing& slicing, double low, double extent) {
    const double room = extent - slicing.offset;
    if (slicing.offset < 0 || room <= 0) reject(slicing, "the offset lies outside the mother");
    Row row{slicing.number, low + slicing.offset, slicing.width};
    if (row.width == 0) row.width = room / row.count;
    if (row.count == 0) row.count = int(min(room / row.width, 1e9));
    if (row.count == 0 || !row.within(low, low + extent)) {
        reject(slicing, "the cells do not fit in the mother; lower the number, the width or the offset");
    }
    return row;
}

/// A trd or a para. The row is measured at z = 0, and each cell takes that share of the mother at every height.
Slices divide_hexahedron(const Hexahedron& solid, Form form, const Slicing& slicing) {
    const auto& c = solid.corners;
    const Axis axis = slicing.axis;
    const double extent = axis == Axis::x   ? (c[3].x - c[0].x + c[7].x - c[4].x) / 2
                          : axis == Axis::y ? (c[1].y - c[0].y + c[5].y - c[4].y) / 2
                                            : 2 * solid.half_z;
    const Row row = division_row(slicing, 0, extent);
    const auto cell = [=](int i) {
        Hexahedron part{axis == Axis::z ? row.width / 2 : solid.half_z};
        DVec3 centre{0, 0, axis == Axis::z ? row.middle(i) - solid.half_z : 0};
        for (int k = 0; k < 8; ++k) {
            // The corner at the other end of the edge that runs along the axis.
            const int other = k ^ (axis == Axis::x ? 3 : axis == Axis::y ? 1 : 4);
            const DVec2 a = solid.corners[min(k, other)], b = solid.corners[max(k, other)];
            const bool backwards = axis == Axis::y && k % 4 >= 2;
            const double fraction = row.edge((k > other) != backwards ? i + 1 : i) / extent;
            const double t = backwards ? 1 - fraction : fraction;
            part.corners[k] = {std::lerp(a.x, b.x, t), std::lerp(a.y, b.y, t)};
            centre = centre + DVec3{part.corners[k].x, part.corners[k].y, 0} / 8;
        }
        for (DVec2& corner : part.corners) corner = {corner.x - centre.x, corner.y - centre.y};
        return Cell{part, Affine::translation(centre)};
    };
    return {row.count, form == Form::para, form, cell};
}

Slices divide_in_rho(const Revolution& solid, Form form, const Slicing& slicing) {
    const std::vector<ZPlane> planes = planes_of(solid);
    // A width holds at the first plane of a cone. Every other plane is shared out equally.
    const ZPlane& measured = planes[0].rmax > planes[0].rmin ? planes[0] : planes[1];
    const Row row = division_row(slicing, measured.rmin, measured.rmax - measured.rmin);
    const auto cell = [=](int i) {
        std::vector<ZPlane> shell = planes;
        for (std::size_t k = 0; k < shell.size(); ++k) {
            const double start = min(shell[k].rmin + slicing.offset, shell[k].rmax);
            const bool given = form == Form::tube || (form == Form::cone && k == 0 && start < shell[k].rmax);
            const Row here{row.count, start, given ? row.width : (shell[k].rmax - start) / row.count};
            shell[k] = {shell[k].z, here.edge(i), here.edge(i + 1)};
        }
        return Cell{revolve(shell, solid.phi, solid.sides)};
    };
    return {row.count, false, form, cell};
}

Slices divide_in_phi(Revolution solid, Form form, const Slicing& slicing) {
    Row row{};
    if (form == Form::polyhedra) {
        if (slicing.number != 0 && slicing.number != solid.sides) {
            reject(slicing, "a polyhedra divides in phi into its sides; make the number match");
        }
        row = {solid.sides, 0, solid.phi.span / solid.sides};
        solid.sides = 1;
    } else {
        row = division_row(slicing, 0, solid.phi.span);
    }
    // Geant4 applies a cone's offset twice: to the wedge, and to its turn.
    const double start = solid.phi.start + (form == Form::cone ? slicing.offset : 0);
    return wedges(solid, form, phi_range(start, row.width), row);
}

Slices divide_in_z(const Revolution& solid, Form form, const Slicing& slicing) {
    const std::vector<ZPlane> planes = planes_of(solid);
    if (form == Form::tube || form == Form::cone || slicing.width != 0) {
        const double height = planes.back().z - planes.front().z, sign = height < 0 ? -1 : 1;
        const Row row = division_row(slicing, 0, std::fabs(height));
        return layers(solid, form, {row.count, planes.front().z + sign * row.start, sign * row.width});
    }
    if (std::size_t(slicing.number) >= planes.size()) {
        reject(slicing, "with no width, this solid divides in z at its planes; lower the number, or give a width");
    }
    return {slicing.number, false, form, [=](int i) { return layer(solid, planes[i].z, planes[i + 1].z); }};
}

Slices divide(const Shape& shape, Form form, const Slicing& slicing) {
    if (slicing.number < 0 || slicing.width < 0 || (slicing.number == 0 && slicing.width == 0)) {
        reject(slicing, "it needs a positive number or width");
    }
    const Axis axis = slicing.axis;
    const bool straight = axis != Axis::rho && axis != Axis::phi;
    if (form == Form::box && straight) {
        const double half = std::get<Box>(shape).half[int(axis)];
        return box_slices(std::get<Box>(shape), axis, division_row(slicing, -half, 2 * half));
    }
    if ((form == Form::trd || form == Form::para) && straight) {
        return divide_hexahedron(std::get<Hexahedron>(shape), form, slicing);
    }
    if (has_planes(form) && axis == Axis::rho) return divide_in_rho(std::get<Revolution>(shape), form, slicing);
    if (has_planes(form) && axis == Axis::phi) return divide_in_phi(std::get<Revolution>(shape), form, slicing);
    if (has_planes(form) && axis == Axis::z) return divide_in_z(std::get<Revolution>(shape), form, slicing);
    reject(slicing,
           "a box, trd or para divides along x, y or z, and a tube, cone, polycone or polyhedra along rho, phi or z; "
           "use a replicavol for this mother");
}

}  // namespace

Slices slice(Reader& reader, std::uint32_t mother_solid, const Slicing& slicing) {
    if (!slicing.division) return replicate(reader, mother_solid, slicing);
    return divide(reader.detector.solids[mother_solid].shape, reader.solid_facts[mother_solid].form, slicing);
}

}  // namespace lucerna::gdml
