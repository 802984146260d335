#include "core/cuda.cuh"
#include "transport/generate_primaries.hpp"

namespace lucerna {
namespace {

constexpr unsigned kThreads = 128, kBlocksPerMultiprocessor = 6;

/// Birth waits mostly for memory, so it gains more from many threads than from many registers.
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    generate_primaries(std::size_t count, const __grid_constant__ GeneratePrimaries<false> generator) {
    const std::size_t slot = std::size_t(blockIdx.x) * kThreads + threadIdx.x;
    if (slot < count) generator(slot);
}

}  // namespace

void generate_primaries_on_cuda(CUstream_st* stream, const LaunchParams& launch, bool complex_solids) {
    const std::size_t count = launch.end_slot;
    if (complex_solids) return launch_on_cuda(stream, count, GeneratePrimaries<true>{launch});
    generate_primaries<<<unsigned((count + kThreads - 1) / kThreads), kThreads, 0, stream>>>(count, {launch});
    check_cuda(cudaGetLastError(), "launching a kernel");
}

LUCERNA_CUDA_KERNEL(FindBirthplaces);

}  // namespace lucerna
