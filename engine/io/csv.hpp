// The syntax of CSV: fields, quotes, and text that is safe in a spreadsheet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lucerna {

/// The parts of `text` between any of the `separators` that stand outside double quotes, as they are written.
std::vector<std::string_view> split_fields(std::string_view text, std::string_view separators);

/// A cell that holds `text`, quoted if need be. Text that a spreadsheet would run as a formula gets a leading '.
std::string csv_text(std::string_view text);

/// The cells of a table that Lucerna wrote, each as it was before csv_text(). Blank lines are skipped.
std::vector<std::vector<std::string>> csv_rows(std::string_view text);

}  // namespace lucerna
