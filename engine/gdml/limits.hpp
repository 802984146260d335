// What the reader refuses, so that no file can exhaust time, memory or the stack. Each is far above real use.
#pragma once

#include <cstddef>

namespace lucerna::gdml {

/// Entities may make a document this many times the size of its files, beyond the first kFreeEntityBytes.
inline constexpr std::size_t kMaxEntityGrowth = 20;
inline constexpr std::size_t kFreeEntityBytes = std::size_t{1} << 25;
/// Of elements, loops, modules, assemblies and brackets.
inline constexpr int kMaxNesting = 100;
inline constexpr std::size_t kMaxExpressionTerms = 1000;
/// Elements made by all the loops of a detector.
inline constexpr std::size_t kMaxLoopElements = 10'000'000;
/// An element in a loop counts once more for each so many bytes of its values.
inline constexpr std::size_t kBytesPerLoopElement = 200;
/// Counted once for each logical volume, not for each of its instances.
inline constexpr std::size_t kMaxPlacements = 5'000'000;
/// Cells of replicas, divisions and parameterisations that need a solid of their own.
inline constexpr std::size_t kMaxCellShapes = 1'000'000;
inline constexpr int kMaxVolumeDepth = 200;
inline constexpr int kMaxBooleanDepth = 2000;
inline constexpr std::size_t kMaxBooleanLeaves = 1'000'000;
inline constexpr int kMaxSides = 10'000;
/// A twisted prism's reach from its axis, over its half height. Beyond this, floats no longer resolve the twist.
inline constexpr double kMaxTwistedFlatness = 1e5;
/// mm. Squares of lengths must fit a float.
inline constexpr double kMaxLength = 1e15;

}  // namespace lucerna::gdml
