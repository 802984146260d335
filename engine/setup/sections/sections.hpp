// The sections of a setup file. docs/setup.md describes their keys.
#pragma once

#include "setup/keys.hpp"
#include "setup/settings.hpp"

namespace lucerna {

// These name the keys within their own table.
void describe_run(Keys& keys, Settings& setup);
void describe_sensors(Keys& keys, SensorSettings& sensors);
void describe_physics(Keys& keys, OpticsOptions& optics);
void describe_pmt(Keys& keys, SceneSettings& scene);
void describe_view(Keys& keys, ViewSettings& view);
void describe_each_event(Keys& keys, EventVariation& variation);

// These name keys at the top of the file.
/// [[source]] and [input].
void describe_light(Keys& keys, SourceSettings& light);
/// [define].
void describe_defines(Keys& keys, std::vector<Replacement>& defines);
/// [[response]] and [trigger].
void describe_response(Keys& keys, ResponseSettings& response);
/// [material.NAME] and [surface.NAME].
void describe_overrides(Keys& keys, std::vector<Override>& overrides);

}  // namespace lucerna
