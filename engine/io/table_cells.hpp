// The cells in one line of a table.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace lucerna::tables {

using Cells = std::vector<std::string_view>;
inline constexpr std::size_t kAbsent = std::string_view::npos;
inline constexpr std::string_view kDigits = "0123456789";

/// Without their quotes. A separator of ' ' stands for any run of white space. Empty cells at the end are dropped.
Cells split(std::string_view line, char separator);

/// A comma is a decimal mark, and "12%" is 0.12.
std::optional<double> parse_number(std::string_view cell);

/// A spreadsheet's #DIV/0! or #N/A is a bad cell, and no comment.
bool is_comment(std::string_view line);

/// The separator that makes this line a row of numbers, if any does.
std::optional<char> separator_of(std::string_view line);

}  // namespace lucerna::tables
