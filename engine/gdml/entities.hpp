// XML entities, which pugixml does not expand. Only local files are read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lucerna::gdml {

/// A document with its entities spliced in, and where each stretch of it came from.
struct ExpandedText {
    struct Stretch {
        std::size_t offset;  ///< in `text`
        std::size_t file;    ///< in `files`
        std::size_t line;    ///< in that file, at `offset`
    };
    std::string text;
    std::vector<std::string> files;
    std::vector<Stretch> stretches;  ///< by offset; the first is at 0
};

ExpandedText expand_entities(std::string text, const std::filesystem::path& file);

/// The regular file that an entity or a module names, from the first folder that has it.
std::optional<std::filesystem::path> find_included_file(std::string_view name,
                                                        const std::vector<std::filesystem::path>& folders);

}  // namespace lucerna::gdml
