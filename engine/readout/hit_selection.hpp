// From the photons of a launch to its hits, and to the arrays that follow from others.
#pragma once

#include "core/algorithms.hpp"
#include "transport/launcher.hpp"

namespace lucerna {

/// Fills `hit_slots`, and each derived array that the launcher made room for. Some of the work may still be queued
/// when it returns.
void select_and_derive(Backend& backend, Algorithms& algorithms, const Scene& scene, const SourceView& source,
                       LaunchOutput& output);

/// The scales of rec: the world's box, and the time that light takes to cross it ten times.
Domain domain_of(const Scene& scene);

}  // namespace lucerna
