#pragma once

#include <vector>

#include "core/backend.hpp"

namespace lucerna::ui {

/// What CUDA's driver offers for writing OpenGL's buffers without the host. The application supplies it. The OpenGL
/// context must be current throughout. Failures throw Error.
class Interop {
public:
    Interop() = default;
    Interop(const Interop&) = delete;
    Interop& operator=(const Interop&) = delete;
    virtual ~Interop() = default;

    // Cards are numbered as by CUDA.
    virtual int cuda_card() const = 0;
    /// Empty if the driver cannot say.
    virtual std::vector<int> opengl_cards() const = 0;

    /// The buffer must keep its size until it is detached.
    virtual void attach(unsigned buffer) = 0;
    virtual void detach(unsigned buffer) noexcept = 0;
    /// Lends the buffer's memory to the backend's kernels.
    virtual void* map(unsigned buffer, Backend& backend) = 0;
    /// OpenGL commands that follow wait for the kernels that were queued meanwhile.
    virtual void unmap(unsigned buffer, Backend& backend) = 0;
};

}  // namespace lucerna::ui
