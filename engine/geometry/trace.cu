#include "core/cuda.cuh"
#include "geometry/trace_kernel.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(TraceRays);

}  // namespace lucerna
