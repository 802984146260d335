#include "setup/optical_presets.hpp"

#include "io/assets.hpp"
#include "setup/sections/sections.hpp"

namespace lucerna {

const std::vector<OpticalPreset>& optical_presets() {
    static const std::vector<OpticalPreset> all = [] {
        std::vector<OpticalPreset> presets;
        for (const Asset& file : assets()) {
            if (!file.name.starts_with("assets/optics/")) continue;
            OpticalPreset& preset = presets.emplace_back(std::filesystem::path(file.name).stem());
            Keys::read({}, parse_toml(file.bytes, std::string(file.name)), [&](Keys& keys) {
                keys.text("note", preset.note);
                describe_overrides(keys, preset.overrides);
            });
            preset.target = preset.overrides.front().target;
        }
        return presets;
    }();
    return all;
}

}  // namespace lucerna
