// Events of rays in place of photons: each ray is followed to the first boundary that it meets.
#pragma once

#include "geometry/trace.hpp"
#include "run/event_runner.hpp"

namespace lucerna {

/// Whether its gensteps make rays, or simtrace is to be saved.
bool is_simtrace(const EventInput& input, const RunSettings& settings);

/// Takes frame gensteps, input rays, or input photons as rays. Streams simtrace, genstep and seed to `sink`. Throws
/// InputError for any other source or array.
EventResult run_simtrace(Backend& backend, const DeviceScene& scene, const EventInput& input,
                         const RunSettings& settings, ArraySink& sink, Progress& progress);

/// An event of these rays, which came from `file`.
EventInput input_from(const std::vector<Ray>& rays, std::string file);

}  // namespace lucerna
