// Writes PMT scans: one as .npy or labelled .csv, or several in Opticks' folders.
#pragma once

#include <filesystem>

#include "pmt/scan.hpp"

namespace lucerna {

struct ScanReport {
    ScanKind kind;
    std::vector<std::size_t> shape;
    double kernel_seconds;
};

enum class ScanFormat { npy, csv };

/// The file appears whole or not at all.
ScanReport write_scan(Scanner& scanner, ScanKind kind, const ScanSettings& settings, const std::filesystem::path& file,
                      ScanFormat format, Progress& progress);

/// Writes the scans and their domains to `folder`/qscan, and the model with these tubes to `folder`/qpmt. Throws
/// InputError if either is there already, unless Lucerna wrote it and `overwrite` is set.
std::vector<ScanReport> write_scan_folder(Scanner& scanner, std::span<const ScanKind> kinds,
                                          const ScanSettings& settings, const ScanSettings& whole_model,
                                          const std::filesystem::path& folder, bool overwrite, Progress& progress);

}  // namespace lucerna
