// A scan as a flat table: a row for each item and point of the domain, and a name for each value.
#pragma once

#include "pmt/scan.hpp"

namespace lucerna {

class ScanTable {
public:
    ScanTable(const Scanner& scanner, ScanKind kind, const ScanSettings& settings);

    std::string header() const;
    /// The CSV lines of the items from `first` on, whose values these are.
    std::string rows(std::size_t first, std::span<const float> values) const;

private:
    std::string heading_;
    std::vector<std::string> items_, points_;  ///< the leading cells of a row
    std::vector<std::string> labels_;          ///< empty for a value that the scan leaves unset
    bool domain_is_last_;
};

}  // namespace lucerna
