#pragma once

#include "ui/panels/optics_editor.hpp"
#include "ui/panels/sensor_panel.hpp"

namespace lucerna::ui {

/// Tells of what was picked: a face, a volume, a sensor or a photon.
class Inspector {
public:
    void draw(Workbench& workbench);

private:
    void draw_face(Workbench& workbench, PickedFace& picked);
    void draw_outcomes(Workbench& workbench, const view::Face& face);
    void draw_volume(Workbench& workbench, const PickedVolume& picked);

    SensorPanel sensor_;
    PropertyEditor properties_;
    double wavelength_ = 420;
    std::uint64_t suited_ = 0;  ///< the opening whose light `wavelength_` was taken from
    bool backward_ = false;

    std::string photon_number_;
    std::tuple<std::uint64_t, std::uint32_t, std::uint32_t, std::uint32_t, double> scanned_{};
    view::AngleScan scan_;
};

void draw_overview(Workbench& workbench);
void draw_warning_list(const Workbench& workbench);
void draw_photon(Workbench& workbench, const PickedPhoton& photon);

}  // namespace lucerna::ui
