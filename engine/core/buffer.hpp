#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/arena.hpp"
#include "core/backend.hpp"
#include "core/span.hpp"

namespace lucerna {

/// Owns an array of plain records on a backend, which must outlive it. New memory is not cleared.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Buffer() = default;
    explicit Buffer(Backend& backend, std::size_t size = 0, Memory memory = Memory::backend)
        : backend_(&backend), memory_(memory) {
        resize(size);
    }
    Buffer(Backend& backend, std::span<const T> values) : backend_(&backend) { upload(values); }
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Buffer() { release(); }

    /// Keeps the memory if it is large enough; otherwise the contents are lost.
    void resize(std::size_t size) {
        if (size > capacity_) {
            release();
            data_ = static_cast<T*>(backend_->allocate(size * sizeof(T), memory_));
            capacity_ = size;
        }
        size_ = size;
    }

    /// Adds room for more, keeping the contents, and returns that room.
    Span<T> extend(std::size_t more) {
        const std::size_t before = size_;
        if (before + more > capacity_) {
            Buffer larger(*backend_, (before + more) * 3 / 2, memory_);
            backend_->copy(larger.data_, data_, before * sizeof(T));
            backend_->finish();
            swap(larger);
        }
        size_ = before + more;
        return {data_ + before, more};
    }

    /// Queues the setting of every byte.
    void fill_bytes(int byte) { backend_->fill(data_, byte, size_ * sizeof(T)); }

    /// The values must stay as they are until the backend has finished.
    void queue_upload(std::span<const T> values) {
        resize(values.size());
        backend_->copy(data_, values.data(), values.size_bytes());
    }

    void upload(std::span<const T> values) {
        queue_upload(values);
        backend_->finish();
    }

    std::vector<T> download() const {
        std::vector<T> values(size_);
        backend_->copy(values.data(), data_, size_ * sizeof(T));
        backend_->finish();
        return values;
    }

    T* data() const { return data_; }
    std::size_t size() const { return size_; }
    std::size_t held_bytes() const { return capacity_ * sizeof(T); }
    Span<T> span() { return {data_, size_}; }
    Span<const T> span() const { return {data_, size_}; }

private:
    void release() {
        if (data_ != nullptr) backend_->release(data_, memory_);
        data_ = nullptr;
        size_ = capacity_ = 0;
    }

    void swap(Buffer& other) noexcept {
        std::swap(backend_, other.backend_);
        std::swap(memory_, other.memory_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    Backend* backend_ = nullptr;
    Memory memory_ = Memory::backend;
    T* data_ = nullptr;
    std::size_t size_ = 0, capacity_ = 0;
};

inline Buffer<std::byte> upload(Backend& backend, const Arena& arena) {
    return {backend, std::span(arena.data(), arena.size())};
}

}  // namespace lucerna
