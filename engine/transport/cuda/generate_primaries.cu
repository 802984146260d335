#include "core/cuda.cuh"
#include "transport/generate_primaries.hpp"

namespace lucerna {
namespace {

constexpr unsigned kThreads = 128, kBlocksPerMultiprocessor = 6;

/// Birth waits mostly for memory, so it gains more from many threads than from many registers.
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    give_birth(std::size_t count, const __grid_constant__ GiveBirth<false> birth) {
    const std::size_t slot = std::size_t(blockIdx.x) * kThreads + threadIdx.x;
    if (slot < count) birth(slot);
}

}  // namespace

void give_birth_on_cuda(CUstream_st* stream, const Job& job, bool rare_solids) {
    const std::size_t count = job.batch.count;
    if (rare_solids) return launch_on_cuda(stream, count, GiveBirth<true>{job});
    give_birth<<<unsigned((count + kThreads - 1) / kThreads), kThreads, 0, stream>>>(count, {job});
    check_cuda(cudaGetLastError(), "launching a kernel");
}

}  // namespace lucerna
