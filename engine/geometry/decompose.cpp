#include "core/error.hpp"
#include "geometry/csg.hpp"
#include "geometry/flat_solids.hpp"
#include "geometry/round_solids.hpp"

namespace lucerna {
namespace {

/// Booleans that reuse each other can double in size at every level.
constexpr std::size_t kMaxOperands = 1'000'000;

class Decomposer {
public:
    Decomposer(const Detector& detector, const Solid& top) : detector_(detector), top_(top) {}

    Csg tree_of(const Solid& solid) {
        if (++operands_ > kMaxOperands) {
            throw InputError("{}: solid '{}' expands to more than {} operands; split it into several volumes",
                             top_.origin, top_.name, kMaxOperands);
        }
        return std::visit(*this, solid.shape);
    }

    template <class Shape>
    Csg operator()(const Shape& shape) {
        return to_csg(shape);
    }

    Csg operator()(const shapes::Boolean& boolean) {
        using enum shapes::Boolean::Operation;
        const auto combine = boolean.operation == unite ? either : boolean.operation == subtract ? without : both;
        Csg result;
        for (const auto& operand : boolean.operands) {
            Csg part = tree_of(detector_.solids[operand.solid]);
            transform(part, operand.pose);
            result =
                &operand == boolean.operands.data() ? std::move(part) : combine(std::move(result), std::move(part));
        }
        return result;
    }

private:
    const Detector& detector_;
    const Solid& top_;
    std::size_t operands_ = 0;
};

}  // namespace

Csg decompose(const Detector& detector, std::uint32_t solid) {
    return Decomposer(detector, detector.solids[solid]).tree_of(detector.solids[solid]);
}

}  // namespace lucerna
