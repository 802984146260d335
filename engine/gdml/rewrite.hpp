// Writes a detector's file again with changed defines and optics. All else stays as its author wrote it.
#pragma once

#include <filesystem>

#include "gdml/detector.hpp"

namespace lucerna {

/// Stands in a comment at the head of each file.
inline constexpr std::string_view kGdmlMark = "Written by Lucerna";

struct GdmlFile {
    std::filesystem::path path;
    std::string text;
};

/// `text` is the file that gave `read`, and `changed` is that detector with other materials and surfaces. The first
/// file is `out`, and any modules lie beside it. Throws InputError for a change that has no place in the file.
std::vector<GdmlFile> rewrite_gdml(std::string text, std::span<const Replacement> replacements, const Detector& read,
                                   const Detector& changed, const std::filesystem::path& out);

}  // namespace lucerna
