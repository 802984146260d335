#include "core/cuda.cuh"
#include "view/light_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(view::GatherOutcomes);
LUCERNA_CUDA_KERNEL(view::FlagPassing);
LUCERNA_CUDA_KERNEL(view::CountOutcomes);
LUCERNA_CUDA_KERNEL(view::CopyRows<view::Texel>);
LUCERNA_CUDA_KERNEL(view::CopyRows<view::Outcome>);
LUCERNA_CUDA_KERNEL(view::CopyRows<std::uint32_t>);
LUCERNA_CUDA_KERNEL(view::PackPlaces);
LUCERNA_CUDA_KERNEL(view::PackStates);
LUCERNA_CUDA_KERNEL(view::PackEnds);
LUCERNA_CUDA_KERNEL(view::CountArrivals);
LUCERNA_CUDA_KERNEL(view::SumArrivals);
LUCERNA_CUDA_KERNEL(view::FindNearestPhoton);

}  // namespace lucerna
