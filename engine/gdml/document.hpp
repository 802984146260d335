#pragma once

#include <pugixml.hpp>

#include <cstdint>

#include "gdml/entities.hpp"
#include "gdml/warnings.hpp"

namespace lucerna::gdml {

/// A parsed XML file, with its entities, that knows the file and line of every element.
class Document {
public:
    /// Throws InputError if the text is not well-formed.
    Document(std::string text, const std::filesystem::path& file, Warnings& warnings);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    pugi::xml_node root() const { return xml_.document_element(); }
    /// "file:line"
    std::string origin(pugi::xml_node node) const { return origin_at(std::size_t(node.offset_debug())); }

private:
    std::string origin_at(std::size_t offset) const;
    void mend_root_end_tag(Warnings& warnings);

    ExpandedText source_;  ///< parsed in place
    std::vector<std::uint32_t> line_ends_;
    pugi::xml_document xml_;
};

}  // namespace lucerna::gdml
