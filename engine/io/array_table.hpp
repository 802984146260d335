// Writes one array as a table, in the format that the file's extension names.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "io/hdf5.hpp"
#include "io/opticks/columns.hpp"

namespace lucerna {

/// What a format that has attributes says of the run.
using TableAttributes = std::vector<std::pair<std::string, Hdf5Writer::Attribute>>;

/// With the columns of the event, if one is given, and of the tracks.
std::vector<Column> columns_of(const RowChunk& chunk, std::optional<std::uint32_t> event);

/// Takes an array's chunks in order, the first of them empty.
class TableWriter {
public:
    TableWriter() = default;
    TableWriter(const TableWriter&) = delete;
    TableWriter& operator=(const TableWriter&) = delete;
    virtual ~TableWriter() = default;

    /// `event` is absent unless the table spans a run. Returns how many rows that made.
    virtual std::size_t add(const RowChunk& chunk, std::optional<std::uint32_t> event) = 0;
    virtual void commit(const TableAttributes& attributes) = 0;
};

/// `points` are those in a row of record, rec or prd. It adds to `warnings` what the format cannot hold. Throws
/// InputError.
std::unique_ptr<TableWriter> open_table(const std::filesystem::path& out, Array array, std::size_t points,
                                        bool several_events, std::vector<std::string>& warnings);

}  // namespace lucerna
