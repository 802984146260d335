#include <cuda_runtime_api.h>

#include "app/doctor.hpp"

namespace lucerna {

std::string describe_cuda_build() {
    std::string cards;
    for (const int architecture : {__CUDA_ARCH_LIST__})
        cards += (cards.empty() ? "sm_" : ", sm_") + std::to_string(architecture / 10);
#ifdef LUCERNA_ALSO_SM_90  // made from the PTX of another, and so not in that list
    cards += ", sm_90";
#endif
    return "CUDA " + std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10) +
           " for " + cards;
}

}  // namespace lucerna
