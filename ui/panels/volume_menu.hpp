// What a right-click on a volume offers, in the picture and in the tree.
#pragma once

#include "ui/model/workbench.hpp"

namespace lucerna::ui {

/// The items for the copy at the end of a path, within an open popup.
void draw_volume_menu(Workbench& workbench, std::span<const std::uint32_t> path);
/// Ends that popup, with an item that undoes all hiding and isolating.
void end_volume_menu(Workbench& workbench);

/// The middle of a copy's own bounding box.
DVec3 centre_of(const Scene& scene, std::span<const std::uint32_t> path);

}  // namespace lucerna::ui
