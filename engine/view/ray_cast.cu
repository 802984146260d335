#include "core/cuda.cuh"
#include "view/ray_cast.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(view::CastRays<false>);
LUCERNA_CUDA_KERNEL(view::CastRays<true>);
LUCERNA_CUDA_KERNEL(view::CutSlice);

}  // namespace lucerna
