#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "core/algorithms.hpp"
#include "core/cuda.cuh"

namespace lucerna {
namespace {

/// Lends Thrust the same memory every time, since cudaMalloc takes longer than a small event does.
class ScratchAllocator {
public:
    using value_type = char;

    ScratchAllocator(Backend& backend, Buffer<char>& scratch) : backend_(backend), scratch_(scratch) {}

    char* allocate(std::ptrdiff_t bytes) {
        if (lent_) return static_cast<char*>(backend_.allocate(bytes, Memory::backend));
        scratch_.resize(bytes);
        lent_ = true;
        return scratch_.data();
    }

    void deallocate(char* data, std::size_t /*bytes*/) {
        if (data != scratch_.data()) return backend_.release(data, Memory::backend);
        lent_ = false;
    }

private:
    Backend& backend_;
    Buffer<char>& scratch_;
    bool lent_ = false;
};

struct IsSet {
    __device__ bool operator()(std::uint8_t flag) const { return flag != 0; }
};

}  // namespace

std::size_t Algorithms::select_on_cuda(Span<const std::uint8_t> flags, Span<std::uint32_t> positions) {
    ScratchAllocator allocator(backend_, scratch_);
    const thrust::counting_iterator<std::uint32_t> first(0);
    return thrust::copy_if(thrust::cuda::par(allocator).on(backend_.stream()), first, first + flags.size, flags.data,
                           positions.data, IsSet{}) -
           positions.data;
}

void Algorithms::sum_before_on_cuda(Span<std::uint64_t> counts) {
    ScratchAllocator allocator(backend_, scratch_);
    thrust::exclusive_scan(thrust::cuda::par(allocator).on(backend_.stream()), counts.data, counts.data + counts.size,
                           counts.data);
}

void Algorithms::sort_on_cuda(Span<std::uint64_t> keys, Span<std::uint32_t> origins) {
    ScratchAllocator allocator(backend_, scratch_);
    const auto policy = thrust::cuda::par(allocator).on(backend_.stream());
    thrust::sequence(policy, origins.data, origins.data + keys.size);
    thrust::stable_sort_by_key(policy, keys.data, keys.data + keys.size, origins.data);
}

}  // namespace lucerna
