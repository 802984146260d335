// `lucerna scan film`, and the lists of numbers that all scans take.
#pragma once

#include <string>
#include <vector>

#include "core/backend.hpp"
#include "io/pmt/scan_files.hpp"

namespace lucerna {

/// "a,b,c", or "FIRST:LAST:POINTS". Throws InputError, naming `option`, for a number outside the limits.
std::vector<double> parse_points(const std::string& option, const std::string& text, double least, double most);

/// Of the stack `layers`, written as on the command line. Returns the number of rows.
std::size_t write_film_scan(Backend& backend, const std::string& layers, const std::vector<double>& wavelengths,
                            const std::vector<double>& cosines, const std::filesystem::path& file, ScanFormat format);

}  // namespace lucerna
