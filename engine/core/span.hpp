#pragma once

#include <concepts>
#include <cstddef>

#include "core/portability.hpp"

namespace lucerna {

/// Borrowed memory on a backend. Unlike std::span, it may point at a device and be used in a kernel.
template <class T>
struct Span {
    T* data = nullptr;
    std::size_t size = 0;

    LUCERNA_HD T& operator[](std::size_t i) const {
        LUCERNA_EXPECT(i < size);
        return data[i];
    }
    LUCERNA_HD bool empty() const { return size == 0; }
    LUCERNA_HD Span slice(std::size_t first, std::size_t count) const { return {data + first, count}; }
    template <std::same_as<const T> Constant>
    LUCERNA_HD operator Span<Constant>() const {
        return {data, size};
    }
};

}  // namespace lucerna
