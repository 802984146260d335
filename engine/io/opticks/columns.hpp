// The rows of an array, unpacked into named columns.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lucerna/column.hpp"
#include "source/photon.hpp"
#include "transport/arrays.hpp"

namespace lucerna {

/// Some rows of an array, and what it takes to make sense of them.
struct RowChunk {
    Array array;
    std::span<const std::byte> bytes;  ///< aligned as `new` aligns
    std::uint64_t first = 0;           ///< the number of the first row
    std::size_t points = 1;            ///< in a row of record, rec or prd
    /// By row. Where Opticks' arrays of points are longer than these, the rest is stale.
    std::span<const Sequence> seq;
    Domain domain{};  ///< for rec
    /// Whether the time column is in double; and if the rows have any, their times, for each point.
    bool whole_times = false;
    std::span<const double> times;
    std::optional<std::span<const std::uint32_t>> tracks;  ///< of the hits of a run's file
    bool with_texts = true;                                ///< they take far longer than the numbers
};

/// An array of points or draws gives a row for each that is used. The names, units and types depend only on the array,
/// and on `whole_times`.
std::vector<Column> unpack_columns(const RowChunk& chunk);

/// Of pulse, digit or waveform. The last has a row for each sample.
std::vector<Column> response_columns(const RowChunk& chunk);

/// One table for every code, with the fields of the others left empty.
std::vector<Column> genstep_columns(const RowChunk& chunk);

}  // namespace lucerna
