#include "setup/sections/sections.hpp"

namespace lucerna {

void describe_sensors(Keys& keys, SensorSettings& sensors) {
    keys.text("rule", sensors.rule);
    const auto describe_group = [](Keys& group_keys, SensorGroup& group) {
        group_keys.text("volumes", group.volumes);
        group_keys.curve("efficiency", group.energies, group.efficiencies, {0, 1});
        if (group_keys.reading() && group.volumes.empty()) {
            group_keys.defer_failure("volumes", R"(is missing; name the group's volumes first, such as "PMT*")");
        }
    };
    keys.tables("group", sensors.groups, describe_group, {.efficiencies = {1}}, &SensorGroup::volumes);
}

void describe_physics(Keys& keys, OpticsOptions& optics) {
    keys.flag("reemission", optics.reemission);
    keys.choice("wls_delay", optics.exponential_wls_delay, {"fixed", "exponential"});
    keys.flag("scintillation_rise", optics.scintillation_rise);
    if (keys.reading() || optics.scintillation != ScintillationMode::automatic)
        keys.choice("scintillation", optics.scintillation, {"auto", "plain", "by_particle"});
    keys.path("real_surface_data", optics.real_surface_data);
}

}  // namespace lucerna
