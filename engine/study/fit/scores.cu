#include "core/cuda.cuh"
#include "study/fit/scores.hpp"

namespace lucerna {

using UsualScores = ScoreHits<Features::full_physics>;

/// It gains more from 32 warps on a multiprocessor than it loses in registers.
constexpr unsigned kScoreThreads = 128, kScoreBlocks = 8;

__global__ void __launch_bounds__(kScoreThreads, kScoreBlocks)
    score_hits(std::size_t count, const __grid_constant__ UsualScores kernel) {
    const std::size_t i = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count) kernel(i);
}

template <>
void launch_on_cuda(CUstream_st* stream, std::size_t count, const UsualScores& kernel) {
    score_hits<<<unsigned((count + kScoreThreads - 1) / kScoreThreads), kScoreThreads, 0, stream>>>(count, kernel);
    check_cuda(cudaGetLastError(), "launching a kernel");
}

LUCERNA_CUDA_KERNEL(ScoreHits<Features::all>);
LUCERNA_CUDA_KERNEL(ListHits);

}  // namespace lucerna
