#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {

/// Named columns in memory, in Lucerna's units, which read like a NumberTable. NaN is an empty cell. Copies share them.
class ColumnTable {
public:
    explicit ColumnTable(std::string name) : name_(std::move(name)) {}

    /// Throws InputError unless it is as long as the others.
    void add(const std::string& heading, std::vector<double> values) {
        if (!columns_.empty() && values.size() != rows())
            throw InputError("{}: the column {} has {} rows, and the others have {}", name_, heading, values.size(),
                             rows());
        std::string name = lower_case(heading);
        std::erase_if(name, [](char c) { return c == '_' || c == ' '; });
        columns_.push_back({heading, name, std::make_shared<const std::vector<double>>(std::move(values))});
    }

    const std::string& name() const { return name_; }
    std::size_t rows() const { return columns_.empty() ? 0 : columns_[0].values->size(); }
    std::size_t columns() const { return columns_.size(); }
    static bool has_header() { return true; }
    static bool read_next_piece() { return false; }
    static double factor_to(std::size_t /*column*/, std::string_view /*wanted*/) { return 1; }
    std::string place(std::size_t row) const { return fmt::format("{}: row {}", name_, row); }

    std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const {
        for (const std::string_view name : names) {
            const auto found = std::ranges::find(columns_, name, &Named::name);
            if (found != columns_.end()) return found - columns_.begin();
        }
        return std::nullopt;
    }
    std::vector<std::string> names_besides(std::span<const std::optional<std::size_t>> used) const {
        std::vector<std::string> names;
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            if (std::ranges::count(used, std::optional(i)) == 0) names.push_back(columns_[i].heading);
        }
        return names;
    }

    bool is_empty(std::size_t row, std::size_t column) const { return std::isnan((*columns_[column].values)[row]); }
    double number(std::size_t row, std::size_t column) const {
        const double value = (*columns_[column].values)[row];
        if (!std::isfinite(value)) throw InputError("{}: its {} is no number", place(row), columns_[column].heading);
        return value;
    }

    std::vector<std::string> notes;  ///< for the user: how it was read

private:
    struct Named {
        std::string heading, name;
        std::shared_ptr<const std::vector<double>> values;
    };

    std::string name_;
    std::vector<Named> columns_;
};

}  // namespace lucerna
