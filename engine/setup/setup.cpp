#include "lucerna/setup.hpp"

#include <fmt/ranges.h>

#include "setup/edits.hpp"
#include "setup/settings.hpp"

namespace lucerna {

Setup::Setup(const Settings& settings) : settings_(std::make_shared<const Settings>(settings)) {}

Setup Setup::open(const std::filesystem::path& file) { return open_setup(file); }

void Setup::set(std::string_view key, std::string_view value) {
    Settings changed = *settings_;
    set_key(changed, fmt::format("{}={}", key, value));
    *this = changed;
}

void Setup::set(std::string_view key, double value) { set(key, fmt::to_string(value)); }

void Setup::set(std::string_view key, std::initializer_list<double> values) {
    set(key, fmt::format("[{}]", fmt::join(values.begin(), values.end(), ", ")));
}

void Setup::set_count(std::uint64_t photons) {
    Settings changed = *settings_;
    lucerna::set_count(changed, photons);
    *this = changed;
}

std::string Setup::to_toml() const { return lucerna::to_toml(*settings_, {}); }

}  // namespace lucerna
