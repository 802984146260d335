#include "io/setup.hpp"

#include "core/error.hpp"
#include "io/assets.hpp"

namespace lucerna {

Setup open_setup(const std::filesystem::path& file) {
    return {.geometry = is_example(file) ? file : std::filesystem::absolute(file)};
}

std::string to_toml(const Setup& setup, const std::filesystem::path& /*folder*/) {
    return fmt::format("geometry = {:?}\n", setup.geometry.native());
}

void set_key(Setup& /*setup*/, std::string_view assignment) { throw InputError("'{}' names no key", assignment); }

}  // namespace lucerna
