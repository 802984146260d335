#include "core/cuda.cuh"
#include "event/birth.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(GiveBirth<false>);
LUCERNA_CUDA_KERNEL(GiveBirth<true>);

}  // namespace lucerna
