// An XML file as a tree of elements that know their files and lines. libxml2 parses it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gdml/warnings.hpp"

namespace lucerna::gdml {

struct XmlAttribute {
    const char *name, *value;
};

struct XmlNode {
    const char* tag;
    std::span<const XmlAttribute> attributes;
    std::string_view text;  ///< what stands between its tags, unless that is only white space
    const XmlNode *parent, *first_child, *next_sibling;
    std::uint32_t file, line;

    /// Null if there is none.
    const XmlAttribute* attribute(std::string_view name) const;
    /// The last child with that tag, or null.
    const XmlNode* child(std::string_view its_tag) const;
};

class Document {
public:
    /// `bytes` are in any encoding that XML allows. Entities are expanded, from local files only. Throws InputError
    /// if the file is not well-formed.
    Document(std::string bytes, const std::filesystem::path& file, Warnings& warnings);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    const XmlNode& root() const { return *root_; }
    /// "file:line"
    std::string origin(const XmlNode& node) const;

private:
    class Parser;

    std::pmr::monotonic_buffer_resource memory_;  ///< holds the nodes and their texts
    std::vector<std::string> files_;
    const XmlNode* root_ = nullptr;
};

}  // namespace lucerna::gdml
