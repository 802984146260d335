// Shows the optical properties of what was picked, and edits them as overrides of the setup.
#pragma once

#include "ui/model/workbench.hpp"

namespace lucerna::ui {

/// A material or a surface of the scene.
struct OpticalOwner {
    Override::Target target;
    std::string name;  ///< as it is displayed
    Properties properties;

    explicit OpticalOwner(const Material& material);
    explicit OpticalOwner(const OpticalSurface& surface);
};

class PropertyEditor {
public:
    void draw(Workbench& workbench, const std::vector<OpticalOwner>& owners);

private:
    void draw_curve(Workbench& workbench, const OpticalOwner& owner, const Property& property);

    std::string chosen_, first_;       ///< the choice holds while the list begins alike
    std::optional<Property> dragged_;  ///< until the scene has it too
    const Scene* dragged_in_ = nullptr;
    std::string dragged_of_;  ///< its owner
    bool is_dragging_ = false;
};

/// Its type, model, finish and roughness, and the library of reflectors.
void draw_surface_editor(Workbench& workbench, const OpticalSurface& surface);
/// The library of materials.
void draw_material_library(Workbench& workbench, const Material& material);
/// Buttons that put a surface on a face that has none that way.
void draw_add_surface(Workbench& workbench, const view::Face& face, bool backward);

/// In the words of GDML, which are also those of an override.
std::string describe_surface(const OpticalSurface& surface);

}  // namespace lucerna::ui
