#include "gdml/included_file.hpp"

#include <algorithm>
#include <string>

namespace lucerna::gdml {

std::optional<std::filesystem::path> find_included_file(std::string_view name,
                                                        const std::vector<std::filesystem::path>& folders) {
    if (name.starts_with("file://")) name.remove_prefix(7);
    // Also as it would be meant on Windows, or in a URL.
    std::string plain(name);
    std::ranges::replace(plain, '\\', '/');
    for (std::size_t at = 0; (at = plain.find("%20", at)) != std::string_view::npos;) plain.replace(at, 3, " ");
    for (const std::filesystem::path& folder : folders) {
        for (const std::filesystem::path& candidate : {folder / name, folder / plain}) {
            std::error_code ignored;
            if (std::filesystem::is_regular_file(candidate, ignored)) return candidate;
        }
    }
    return std::nullopt;
}

}  // namespace lucerna::gdml
