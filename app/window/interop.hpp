#pragma once

#include <memory>

#include "ui/render/interop.hpp"

namespace lucerna {

/// Only in a build with CUDA.
std::unique_ptr<ui::Interop> make_cuda_interop();

/// Null if it is not allowed, or the build has no CUDA.
inline std::unique_ptr<ui::Interop> interop_if([[maybe_unused]] bool allowed) {
#ifdef LUCERNA_CUDA
    if (allowed) return make_cuda_interop();
#endif
    return nullptr;
}

}  // namespace lucerna
