// Tables of plain records packed in one block, so that a model reaches the GPU in one copy.
#pragma once

#include <cstring>
#include <type_traits>
#include <vector>

#include "core/span.hpp"

namespace lucerna {

/// Where a table lies in its arena.
template <class T>
struct Table {
    std::size_t byte_offset = 0;
    std::size_t size = 0;

    /// The table within a copy of the arena that starts at `base`, on the host or a device.
    Span<const T> in(const std::byte* base) const { return {reinterpret_cast<const T*>(base + byte_offset), size}; }
};

class Arena {
public:
    template <class T>
    Table<T> add(const std::vector<T>& records) {
        static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(Line));
        const Table<T> table{size(), records.size()};
        const std::size_t bytes = records.size() * sizeof(T);
        lines_.resize(lines_.size() + (bytes + sizeof(Line) - 1) / sizeof(Line));
        if (bytes > 0) std::memcpy(lines_[table.byte_offset / sizeof(Line)].bytes, records.data(), bytes);
        return table;
    }

    const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }
    std::size_t size() const { return lines_.size() * sizeof(Line); }

private:
    /// Every table starts on a cache line.
    struct alignas(128) Line {
        std::byte bytes[128];
    };
    std::vector<Line> lines_;
};

}  // namespace lucerna
