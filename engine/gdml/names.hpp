#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lucerna::gdml {

struct NameHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const { return std::hash<std::string_view>()(name); }
};

/// Things by name, which can be looked up without copying the name.
template <class T>
using NameMap = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

/// Null if there is none.
template <class Map>
auto* find_named(Map& map, std::string_view name) {
    const auto found = map.find(name);
    return found == map.end() ? nullptr : &found->second;
}

template <class T>
std::vector<std::string> names_in(const NameMap<T>& map) {
    std::vector<std::string> names;
    names.reserve(map.size());
    for (const auto& entry : map) names.push_back(entry.first);
    return names;
}

}  // namespace lucerna::gdml
