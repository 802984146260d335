// What the window shows, and from where. Whatever is absent is chosen to suit the detector.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "setup/view_style.hpp"

namespace lucerna {

struct Camera {
    DVec3 target{};
    double distance = 0;  ///< mm from the target; 0 fits the detector
    double azimuth_deg = 35, elevation_deg = 20;
    double field_deg = 32;  ///< from the top of the picture to its bottom
    bool orthographic = false;
    Axis up = Axis::z;

    bool operator==(const Camera&) const = default;
};

/// Hides the side that `normal` points to.
struct CutPlane {
    DVec3 normal{1, 0, 0};
    double offset = 0;  ///< mm from the origin, along the normal

    bool operator==(const CutPlane&) const = default;
};
inline constexpr std::size_t kMaxCutPlanes = 3;

struct VolumeOpacity {
    std::string name;  ///< a glob on display names
    double opacity = 1;

    bool operator==(const VolumeOpacity&) const = default;
};

struct SectionPlane {
    DVec3 centre{}, normal{0, -1, 0};
    double height = 0;  ///< mm from the top of the picture to its bottom; 0 fits the detector

    bool operator==(const SectionPlane&) const = default;
};

/// A place to come back to.
struct NamedView {
    std::string name;
    Camera camera;
    std::optional<double> time;  ///< ns; if absent, the clock is left as it is

    bool operator==(const NamedView&) const = default;
};

struct Ruler {
    DVec3 from{}, to{};

    bool operator==(const Ruler&) const = default;
};

struct Label {
    std::string text;
    DVec3 position{};

    bool operator==(const Label&) const = default;
};

struct ViewSettings {
    enum class Cutaway { automatic, off, on };
    enum class VolumeColour { material, volume };
    enum class SensorColour { count, first_time, none, charge, digit_time, change };

    Camera camera;
    SectionPlane section;
    std::vector<NamedView> named;

    Cutaway cutaway = Cutaway::automatic;  ///< of the half that is nearer to the camera
    std::vector<CutPlane> cuts;
    bool crop = true;  ///< to the part of the world that holds the sensors and the light
    std::vector<VolumeOpacity> volumes;
    /// With their daughters. Each is a glob on the names of volumes, or the path to one copy, which starts with "/".
    std::vector<std::string> hidden, isolated;
    std::vector<Ruler> rulers;
    std::vector<Label> labels;
    VolumeColour volume_colour = VolumeColour::material;
    bool outlines = true;
    bool material_legend = true;
    bool white = false;  ///< the background, for print

    LightStyle light;
    SensorColour sensor_colour = SensorColour::count;
    bool sensors_follow_time = true;  ///< a sensor stays dark until its first hit
    std::optional<double> time;       ///< ns; if absent, the animation plays
    std::uint32_t sample = 0;         ///< photons whose steps are kept; 0 chooses by the backend

    bool operator==(const ViewSettings&) const = default;
};

}  // namespace lucerna
