#include "core/cuda.cuh"
#include "transport/simtrace_kernel.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(CastRays);

}  // namespace lucerna
