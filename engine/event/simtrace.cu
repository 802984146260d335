#include "core/cuda.cuh"
#include "event/simtrace_kernel.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(CastRays);

}  // namespace lucerna
