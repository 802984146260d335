// How the user has laid the window out, kept in the configuration folder.
#pragma once

namespace lucerna::ui {

/// Sizes are in ems.
struct Tiles {
    float left = 17.5f, right = 16.5f, bottom = 13.5f;
    float split = 0.5f;  ///< the plots' share of the bottom
    bool show_left = true, show_right = true, show_bottom = true;
    int size_steps = 0;  ///< by which everything is larger

    bool operator==(const Tiles&) const = default;
};

/// The usual ones, if none were kept or they cannot be read.
Tiles recall_tiles();
/// Does nothing if they cannot be written.
void remember_tiles(const Tiles& tiles);

}  // namespace lucerna::ui
