#include "core/cuda.cuh"
#include "tests/engine/core/kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(test::DrawUniform);
LUCERNA_CUDA_KERNEL(test::AdvanceAndMeasure);

}  // namespace lucerna
