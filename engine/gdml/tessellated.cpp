#include "gdml/tessellated.hpp"

#include <algorithm>
#include <bit>

#include "gdml/dimensions.hpp"

namespace lucerna::gdml {
namespace {

using shapes::Mesh;
using Triangle = std::array<std::uint32_t, 3>;

/// Gives one index to the corners that coincide, whatever their names.
class Welder {
public:
    explicit Welder(Mesh& mesh) : mesh_(mesh) {}

    std::uint32_t index_of(DVec3 p) {
        const auto snap = [](double x) { return std::nearbyint(x / kGrid) + 0.0; };  // the sum turns -0 into 0
        const auto [entry, is_new] = indices_.try_emplace({snap(p.x), snap(p.y), snap(p.z)}, mesh_.vertices.size());
        if (is_new) mesh_.vertices.push_back(p);
        return entry->second;
    }

private:
    static constexpr double kGrid = 0x1p-26;  // mm; decimal coordinates do not fall on its boundaries
    struct Hash {
        std::size_t operator()(DVec3 p) const noexcept {
            std::uint64_t hash = 0;
            for (int i = 0; i < 3; ++i)
                hash = std::rotl((hash ^ std::bit_cast<std::uint64_t>(p[i])) * 0x9e3779b97f4a7c15, 29);
            return hash;
        }
    };
    Mesh& mesh_;
    std::unordered_map<DVec3, std::uint32_t, Hash> indices_;
};

void read_facet(const Element& facet, Welder& welder, Mesh& mesh) {
    static constexpr std::array<const char*, 4> kAttributes{"vertex1", "vertex2", "vertex3", "vertex4"};
    const int count = facet.tag() == "triangular" ? 3 : 4;
    const double unit = facet.unit("lunit", Dimension::length);
    const bool relative = facet.text("type") == "RELATIVE";
    std::array<DVec3, 4> p{};
    std::array<std::uint32_t, 4> index{};
    for (int i = 0; i < count; ++i) {
        p[i] = unit * facet.look_up(facet.module().positions, "position", kAttributes[i]);
        if (relative && i > 0) p[i] = p[i] + p[0];
        index[i] = welder.index_of(p[i]);
    }
    const auto add = [&](int a, int b, int c) {
        const Triangle t{index[a % 4], index[b % 4], index[c % 4]};
        if (t[0] != t[1] && t[1] != t[2] && t[2] != t[0]) mesh.triangles.push_back(t);
    };
    // A quadrangle is cut along the diagonal that lies inside it.
    const int first = count == 4 && dot(cross(p[1] - p[0], p[2] - p[0]), cross(p[2] - p[0], p[3] - p[0])) < 0 ? 1 : 0;
    add(first, first + 1, first + 2);
    if (count == 4) add(first, first + 2, first + 3);
}

struct Neighbour {
    std::uint32_t triangle = kNone;
    bool disagrees = false;  ///< both run the same way along their edge
};

/// For each side of each triangle, the one other that shares it. Counts the edges that leave the mesh open.
std::vector<Neighbour> find_neighbours(const Mesh& mesh, std::size_t& open_edges) {
    struct Side {
        std::uint64_t edge;
        std::uint32_t index;
        bool ascending;
    };
    std::vector<Side> sides(3 * mesh.triangles.size());
    for (std::uint32_t i = 0; i < sides.size(); ++i) {
        const std::uint64_t a = mesh.triangles[i / 3][i % 3], b = mesh.triangles[i / 3][(i + 1) % 3];
        sides[i] = {min(a, b) << 32 | max(a, b), i, a < b};
    }
    std::ranges::sort(sides, {}, &Side::edge);
    std::vector<Neighbour> neighbours(sides.size());
    for (std::size_t begin = 0, end = 0; begin < sides.size(); begin = end) {
        while (end < sides.size() && sides[end].edge == sides[begin].edge) ++end;
        open_edges += (end - begin) % 2;
        if (end - begin != 2) continue;
        const Side &a = sides[begin], &b = sides[begin + 1];
        neighbours[a.index] = {b.index / 3, a.ascending == b.ascending};
        neighbours[b.index] = {a.index / 3, a.ascending == b.ascending};
    }
    return neighbours;
}

/// Which triangles face inwards. Each connected shell follows most of its facets, so a cavity stays one.
std::vector<bool> find_inverted(const Mesh& mesh, const std::vector<Neighbour>& neighbours) {
    std::vector<bool> inverted(mesh.triangles.size()), seen(mesh.triangles.size());
    std::vector<std::uint32_t> shell;
    double volume = 0;
    for (std::uint32_t seed = 0; seed < mesh.triangles.size(); ++seed) {
        if (seen[seed]) continue;
        seen[seed] = true;
        shell.assign(1, seed);
        std::size_t against = 0;
        for (std::size_t next = 0; next < shell.size(); ++next) {
            for (std::size_t side = 0; side < 3; ++side) {
                const auto [other, disagrees] = neighbours[3 * std::size_t{shell[next]} + side];
                if (other == kNone || seen[other]) continue;
                seen[other] = true;
                inverted[other] = inverted[shell[next]] != disagrees;
                against += inverted[other] ? 1 : 0;
                shell.push_back(other);
            }
        }
        for (const std::uint32_t i : shell) {
            if (2 * against > shell.size()) inverted[i].flip();
            const auto corner = [&](int k) { return mesh.vertices[mesh.triangles[i][k]] - mesh.vertices[0]; };
            volume += (inverted[i] ? -1 : 1) * dot(corner(0), cross(corner(1), corner(2)));
        }
    }
    if (volume < 0) inverted.flip();
    return inverted;
}

}  // namespace

Mesh read_tessellated(const Element& element) {
    if (const auto unit = find_unit(element.text("lunit")); unit && unit->value != 1) {
        element.warn("lunit is ignored here, as in Geant4; the positions carry their own unit");
    }
    Mesh mesh;
    Welder welder(mesh);
    element.for_each_child([&](const Element& facet) {
        if (facet.tag() != "triangular" && facet.tag() != "quadrangular") return facet.warn_unknown();
        read_facet(facet, welder, mesh);
    });

    std::size_t open_edges = 0;
    const std::vector<bool> inverted = find_inverted(mesh, find_neighbours(mesh, open_edges));
    for (std::size_t i = 0; i < inverted.size(); ++i) {
        if (inverted[i]) std::swap(mesh.triangles[i][1], mesh.triangles[i][2]);
    }
    std::erase_if(mesh.triangles, [&](const Triangle& t) {
        const DVec3 a = mesh.vertices[t[1]] - mesh.vertices[t[0]], b = mesh.vertices[t[2]] - mesh.vertices[t[0]];
        return length(cross(a, b)) <= kTolerance * max(length(a), length(b));
    });
    if (mesh.triangles.size() < 4) element.reject("it needs four facets or more that have some area");
    if (const auto count = std::ranges::count(inverted, true); count > 0) {
        element.warn(
            "{} of {} triangles faced inwards and were turned over; Geant4 needs them anticlockwise from outside",
            count, inverted.size());
    }
    if (open_edges > 0) {
        element.warn("{} edges have no matching facet, so light may leak through; close the mesh", open_edges);
    }
    return mesh;
}

}  // namespace lucerna::gdml
