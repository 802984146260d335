// The panels round the picture. Each fills the current window, and only edits the workbench.
#pragma once

#include "ui/model/workbench.hpp"
#include "ui/plots.hpp"

namespace lucerna::ui {

void draw_sources(Workbench& workbench);
void draw_overrides(Workbench& workbench);
void draw_defines(Workbench& workbench, std::string& search);
void draw_pins(Workbench& workbench);
/// The sources, sensors, physics, overrides, outputs and backend.
void draw_setup(Workbench& workbench, std::string& define_search);
void draw_display(Workbench& workbench);
void draw_audit(Workbench& workbench);
/// A click on it goes to its place.
void draw_finding(Workbench& workbench, const Finding& finding);

void draw_loss_budget(Workbench& workbench);
void draw_histories(Workbench& workbench);
/// `picture_bytes` are what the view itself holds.
void draw_costs(const Workbench& workbench, std::size_t picture_bytes);

/// Of the volumes, materials or surfaces that are in the world, sorted, without repeats.
std::vector<std::string> volume_names(const Scene& scene);
std::vector<std::string> material_names(const Scene& scene);
std::vector<std::string> surface_names(const Scene& scene);
/// The setup's numbers, the constants of the detector's file, and its optical properties.
std::vector<NumericKey> keys_to_vary(const Settings& setup, const Scene& scene);

}  // namespace lucerna::ui
