#include "io/load.hpp"

#include "gdml/read.hpp"
#include "io/assets.hpp"

namespace lucerna {

std::shared_ptr<const Model> load_model(const Setup& setup) {
    const std::filesystem::path& file = setup.geometry;
    return std::make_shared<const Model>(is_example(file)
                                             ? parse_gdml(read_file_or_example(file), file, setup.gdml_setup)
                                             : read_gdml(file, setup.gdml_setup));
}

std::shared_ptr<const Scene> load_scene(const Setup& setup) {
    return std::make_shared<const Scene>(load_model(setup), setup.scene);
}

}  // namespace lucerna
