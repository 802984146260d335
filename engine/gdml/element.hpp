#pragma once

#include <functional>

#include "gdml/reader.hpp"
#include "gdml/units.hpp"

namespace lucerna::gdml {

/// An XML element, read in the scope of its file. It notes which attributes were asked for, to warn of the rest.
class Element {
public:
    Element(Module& module, const XmlNode& node) : module_(&module), node_(&node) {}

    Module& module() const { return *module_; }
    Reader& reader() const { return module_->reader; }
    const XmlNode& node() const { return *node_; }
    std::string_view tag() const { return node_->tag; }
    std::string origin() const { return module_->document.origin(*node_); }
    /// "file:line: <tag> 'name'"
    std::string place() const;

    bool has(const char* attribute) const { return node_->attribute(attribute) != nullptr; }
    /// Empty if absent.
    std::string_view text(const char* attribute) const;
    /// A name or reference, which must be there, with its indices worked out if it is in a loop.
    std::string name(const char* attribute = "name") const;
    double number(const char* attribute, double absent = 0) const;
    int integer(const char* attribute, int absent = 0) const;
    double evaluate(std::string_view expression) const;
    /// The value of the unit that the attribute names. Any unit will do for Dimension::other.
    double unit(const char* attribute, Dimension dimension, double absent = 1) const;
    /// Takes every attribute as read.
    void skip() const { read_ = ~std::uint64_t{0}; }

    /// Calls `visit` on each child element, with loops unrolled.
    void for_each_child(const std::function<void(const Element&)>& visit) const;
    /// Likewise, and warns of children with any other tag.
    void for_each(std::string_view tag, const std::function<void(const Element&)>& visit) const;

    /// What the attribute refers to.
    template <class T>
    const T& look_up(const NameMap<T>& map, std::string_view kind, const char* attribute = "ref") const {
        const std::string key = name(attribute);
        if (const T* found = find_named(map, key)) return *found;
        fail("{} '{}' is not defined{}", kind, key, suggestion(key, names_in(map), "; define it before its use"));
    }
    /// Enters the name, unless it is taken.
    void define(NameMap<Definition>& map, std::string_view kind, const std::string& name, Definition definition) const;

    /// Stops the load.
    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<const Args&...> format, const Args&... args) const {
        throw InputError("{}: {}", place(), fmt::format(format, args...));
    }
    /// Gives up on this solid or volume.
    template <class... Args>
    [[noreturn]] void reject(fmt::format_string<const Args&...> format, const Args&... args) const {
        throw Unusable("{}: {}", place(), fmt::format(format, args...));
    }
    /// Warnings with one format are of one kind.
    template <class... Args>
    void warn(fmt::format_string<const Args&...> format, const Args&... args) const {
        const fmt::string_view kind = format.get();
        reader().warnings.add({kind.data(), kind.size()},
                              [&] { return place() + ": " + fmt::format(format, args...); });
    }
    /// For a tag that Geant4 refuses here.
    [[noreturn]] void fail_unknown(const std::vector<std::string>& known) const;
    /// For a tag that Geant4 passes over here.
    void warn_unknown() const;

private:
    void unroll(const std::function<void(const Element&)>& visit) const;
    void warn_of_unread_attributes() const;

    Module* module_;
    const XmlNode* node_;
    mutable std::uint64_t read_ = 0;
};

}  // namespace lucerna::gdml
