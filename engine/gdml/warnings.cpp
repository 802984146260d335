#include "gdml/warnings.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace lucerna::gdml {

std::vector<std::string> Warnings::lines() const {
    std::vector<std::string> lines;
    lines.reserve(entries_.size());
    for (const auto& [message, repeats] : entries_) {
        lines.push_back(repeats == 0 ? message : fmt::format("{} (and {} more like this)", message, repeats));
    }
    return lines;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& choices, std::string_view otherwise) {
    const auto match = closest_match(word, choices);
    return match ? fmt::format("; did you mean '{}'?", *match) : std::string(otherwise);
}

}  // namespace lucerna::gdml
