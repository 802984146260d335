// Hits as the columns of a run's file, and back. They have the names that export gives them, in narrower types.
#pragma once

#include <functional>

#include "core/backend.hpp"
#include "io/hdf5.hpp"
#include "source/photon.hpp"

namespace lucerna {

/// Appends every column but the time, which is kept in double, to the group "hit". `threads` is a CPU backend.
void append_hit_columns(Hdf5Writer& file, std::span<const Photon> hits, Backend& threads);

/// The rows from `first` on. Their times are rounded to float.
void read_hit_columns(const Hdf5Reader& file, std::uint64_t first, std::span<Photon> hits);

}  // namespace lucerna
