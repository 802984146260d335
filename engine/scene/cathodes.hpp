// Puts a PMT model on a detector: which surfaces it acts on, and which tube each sensor is.
#pragma once

#include "pmt/cathode.hpp"
#include "pmt/settings.hpp"
#include "scene/sensors.hpp"

namespace lucerna {

/// `sensors` and, as their last group, the volumes that stand for whole tubes.
SensorSettings with_whole_tubes(SensorSettings sensors, const PmtSettings& model);

class Cathodes {
public:
    /// The last surface of `detector` is that of the last group of with_whole_tubes(). Throws InputError.
    Cathodes(const Detector& detector, const Geometry& geometry, PmtSettings settings);

    /// Finds each sensor's tube and adds the tables to `arena`. Throws InputError for a cathode that has no tube.
    void compile(const Detector& detector, const Geometry& geometry, const Sensors& sensors, Arena& arena);

    const PmtSettings& settings() const { return settings_; }
    SurfaceUse use(std::uint32_t surface) const { return uses_[surface]; }
    /// The photocathodes, with films or ideal.
    ModelledSensors sensors() const;

    /// By sensor row; with no category where the model does not act on that sensor.
    const std::vector<PmtTube>& tubes() const { return tubes_; }
    /// How the model meets a sensor.
    SurfaceUse use_on(const Sensors& sensors, SensorRow row) const;
    /// Whether any photon can meet the model.
    bool acts() const { return acts_; }
    /// One line for the user, or nothing if the model does not act.
    const std::string& description() const { return description_; }
    const std::vector<std::string>& notes() const { return notes_; }

    /// Over a copy of the arena given to compile().
    CathodeView view(const std::byte* base) const;

private:
    void choose_surfaces(const Detector& detector);
    void find_enclosed(const Detector& detector, const Geometry& geometry);
    void assign_tubes(const Detector& detector, const Sensors& sensors);
    void measure_glass(const Detector& detector, const Geometry& geometry, const Sensors& sensors);
    void review(const Detector& detector, const Sensors& sensors, const PmtView& tables);

    PmtSettings settings_;
    std::vector<SurfaceUse> uses_;
    std::vector<SurfaceUse> enclosed_;  ///< by placement: the use of the cathode round it
    std::uint32_t whole_tube_role_ = kNone;
    std::vector<PmtTube> tubes_;
    bool acts_ = false, has_small_tubes_ = false;
    std::string description_;
    std::vector<std::string> notes_;

    PmtTables tables_;
    Table<SurfaceUse> use_table_;
    Table<PmtTube> tube_table_;
};

}  // namespace lucerna
