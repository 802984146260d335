#include "geometry/joints.hpp"

#include <array>
#include <vector>

#include "geometry/csg.hpp"

namespace lucerna {
namespace {

/// The time goes as the square of their number.
constexpr std::size_t kMaxJoinedPieces = 2000;

/// The ends that lie in one plane: those that face along its normal, and those that face the other way.
struct EndPlane {
    HalfSpace plane;
    std::array<std::vector<std::uint8_t*>, 2> joints;
};

HalfSpace end_of(const Piece& piece, std::span<const Frame> frames, double sign) {
    const double half = to_double(Wide{piece.half.z, piece.half_lo.z});
    if (piece.frame == kNone) return {{0, 0, sign}, -half};
    const Frame& frame = frames[piece.frame];
    const DVec3 axis = sign * to_double(WideVec{frame.rows[2].v, frame.rows_lo[2].v});
    return {normalize(axis), -(dot(axis, to_double(frame.origin())) + half) / length(axis)};
}

}  // namespace

void find_joints(std::span<Piece> pieces, std::span<const Frame> frames, double reach) {
    if (pieces.size() > kMaxJoinedPieces) return;
    const double tolerance = touch_tolerance(float(reach)) / 4;
    std::vector<EndPlane> planes;
    const auto add = [&](const HalfSpace& end, std::uint8_t& joint) {
        for (EndPlane& known : planes) {
            const double sense = dot(known.plane.normal, end.normal) < 0 ? -1 : 1;
            const double apart = reach * max_abs(known.plane.normal - sense * end.normal) +
                                 std::fabs(known.plane.offset - sense * end.offset);
            if (apart < tolerance) return known.joints[sense < 0 ? 1 : 0].push_back(&joint);
        }
        planes.push_back({end, {{{&joint}, {}}}});
    };
    for (Piece& piece : pieces) {
        // A piece that is thinner than rounding may be passed at once.
        if (!piece.has(Piece::slab_z) || piece.half.z < 4 * kFloatError * reach * piece.stretch) continue;
        add(end_of(piece, frames, -1), piece.joints[0]);
        add(end_of(piece, frames, 1), piece.joints[1]);
    }
    int number = 2;
    for (const EndPlane& plane : planes) {
        if (plane.joints[1].empty() || number > UINT8_MAX) continue;
        for (const std::vector<std::uint8_t*>& side : plane.joints) {
            for (std::uint8_t* joint : side) *joint = std::uint8_t(number);
            ++number;
        }
    }
}

}  // namespace lucerna
