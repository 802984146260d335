// Changes to a setup that are more than one key, and what a change affects.
#pragma once

#include "setup/settings.hpp"

namespace lucerna {

/// Several sources share the count as they shared their own. Throws InputError if none has a count.
void set_count(Settings& setup, std::uint64_t count);
/// Gives those sources one wavelength, in nm.
void set_wavelength(Settings& setup, double wavelength);
/// Exactly so many, even of a file that holds more.
void set_events(Settings& setup, std::uint32_t events);
/// The setup that repeats one event of a run.
Settings only_event(Settings setup, std::uint32_t number);

/// What has to be made again after an edit.
struct Changes {
    bool geometry, scene, source, backend;
};
Changes changes_between(const Settings& before, const Settings& after);

}  // namespace lucerna
