#include "core/cuda.cuh"
#include "study/fit/scores.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(ScoreHits<Features::full_physics>);
LUCERNA_CUDA_KERNEL(ScoreHits<Features::all>);
LUCERNA_CUDA_KERNEL(ListHits);

}  // namespace lucerna
