// A table is a list of these.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace lucerna {

/// Texts of at most `width` characters.
struct TextValues {
    std::vector<std::string> texts;
    std::size_t width;

    std::size_t size() const { return texts.size(); }
};

struct Column {
    std::string name, unit;
    /// A float is NaN where the column does not apply to the row.
    std::variant<std::vector<float>, std::vector<double>, std::vector<std::int32_t>, std::vector<std::uint32_t>,
                 std::vector<std::uint64_t>, TextValues>
        values;

    std::size_t size() const {
        return std::visit([](const auto& held) { return held.size(); }, values);
    }
};

}  // namespace lucerna
