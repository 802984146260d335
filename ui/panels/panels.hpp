// The panels round the picture. Each fills the current window, and only edits the workbench.
#pragma once

#include "ui/model/workbench.hpp"
#include "ui/plots.hpp"

namespace lucerna::ui {

void draw_sources(Workbench& bench);
void draw_overrides(Workbench& bench);
/// The sources, sensors, physics, overrides, outputs and backend.
void draw_setup(Workbench& bench);
void draw_display(Workbench& bench);
void draw_audit(Workbench& bench);

void draw_loss_budget(Workbench& bench);
void draw_histories(Workbench& bench);
/// `picture_bytes` are what the view itself holds.
void draw_costs(const Workbench& bench, std::size_t picture_bytes);

/// Of the volumes, materials or surfaces that are in the world, sorted, without repeats.
std::vector<std::string> volume_names(const Scene& scene);
std::vector<std::string> material_names(const Scene& scene);
std::vector<std::string> surface_names(const Scene& scene);

}  // namespace lucerna::ui
