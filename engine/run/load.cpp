#include "run/load.hpp"

#include <algorithm>

#include "gdml/read.hpp"
#include "io/assets.hpp"
#include "setup/tubes.hpp"

namespace lucerna {

std::shared_ptr<const Model> load_model(const Settings& setup) {
    const std::filesystem::path& file = setup.geometry;
    return std::make_shared<const Model>(
        is_example(file) ? parse_gdml(read_file_or_example(file), file, setup.gdml_setup, setup.defines)
                         : read_gdml(file, setup.gdml_setup, setup.defines));
}

std::shared_ptr<const Scene> load_scene(const Settings& setup) { return make_scene(load_model(setup), setup.scene); }

std::shared_ptr<const Scene> make_scene(std::shared_ptr<const Model> model, SceneSettings settings) {
    const auto asks_for_films = [](const OpticalSurface& surface) { return surface.name.starts_with('@'); };
    if (settings.pmt.categories.empty() && std::ranges::any_of(model->detector.surfaces, asks_for_films))
        settings.pmt.categories = {default_tube()};
    return std::make_shared<const Scene>(std::move(model), settings);
}

}  // namespace lucerna
