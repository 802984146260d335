#include "core/cuda.cuh"
#include "geometry/ray_cast.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(CastRays<false>);
LUCERNA_CUDA_KERNEL(CastRays<true>);
LUCERNA_CUDA_KERNEL(CutSlice);

}  // namespace lucerna
