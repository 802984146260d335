#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/backend.hpp"

namespace lucerna {

/// What CUDA's driver offers for writing an OpenGL texture without the host. The OpenGL context must be current
/// throughout. Failures throw Error.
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

    /// Takes one texture of 8-bit RGBA, which must keep its size until it is detached.
    virtual void attach(unsigned texture) = 0;
    virtual void detach() noexcept = 0;
    /// Queues the copy of device memory behind the backend's work. OpenGL commands that follow wait for it.
    virtual void write(Backend& backend, const std::uint32_t* pixels, int width, int height) = 0;
};

/// Only in a build with CUDA.
std::unique_ptr<Interop> make_cuda_interop();

}  // namespace lucerna
