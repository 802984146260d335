// Whole files: the main one, and the modules that <file> elements place.
#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

/// Adds all that a file defines to the reader, and returns its setups.
std::vector<Setup> read_file(Reader& reader, std::string text, const std::filesystem::path& file);

/// The world of the setup of that name; with no name, of "Default" or else the first.
std::uint32_t find_world(const Reader& reader, const std::vector<Setup>& setups, const std::string& name,
                         const std::filesystem::path& file);

/// The volume that a <file> element places.
std::uint32_t read_module(const Element& element);

}  // namespace lucerna::gdml
