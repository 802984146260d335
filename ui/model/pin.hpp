// A result that is kept, so that later ones can be held against it. It outlasts changes of the detector.
#pragma once

#include <map>
#include <string>

#include "view/filtered_tallies.hpp"

namespace lucerna::ui {

class Shown;

struct Pin {
    std::string name;
    Tallies tallies;
    double events = 1;
    view::FilteredTallies sampled;
    std::vector<std::uint32_t> sensor_ids;                ///< by row
    std::map<std::string, FateCounts> volumes, surfaces;  ///< where photons ended, by display name
};

/// Of a sample that is there.
Pin pin_of(const Shown& shown, std::string name);

/// In per cent.
struct Change {
    double value, error;

    /// Such as "−12.3 ± 0.4 %".
    std::string text(std::string_view unit = " %") const;
    bool is_significant() const { return std::fabs(value) > 3 * error; }
};

/// Of the hits in an event. The two runs count as independent. Absent if the pin has none.
std::optional<Change> change_in_hits(const Shown& shown, const Pin& pin);
/// Likewise for each sensor that is shown, by row; sensors are matched by id.
std::vector<std::optional<Change>> change_by_sensor(const Shown& shown, const Pin& pin);
/// The difference of two shares of photons, in points of per cent.
Change change_in_share(std::uint64_t count, std::uint64_t photons, std::uint64_t pinned_count,
                       std::uint64_t pinned_photons);

}  // namespace lucerna::ui
