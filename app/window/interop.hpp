#pragma once

#include <cstdint>

#include "core/backend.hpp"

struct cudaGraphicsResource;

namespace lucerna {

/// An OpenGL texture of 8-bit RGBA that CUDA writes without the host. Its OpenGL context must be current throughout,
/// and the texture must keep its size.
class SharedTexture {
public:
    /// Throws Error, saying why, if OpenGL does not run on the card that CUDA does.
    explicit SharedTexture(unsigned texture);
    SharedTexture(const SharedTexture&) = delete;
    SharedTexture& operator=(const SharedTexture&) = delete;
    ~SharedTexture();

    /// Queues the copy of device memory behind the backend's work. OpenGL commands that follow wait for it.
    void write(Backend& backend, const std::uint32_t* pixels, int width, int height);

private:
    cudaGraphicsResource* resource_ = nullptr;
};

}  // namespace lucerna
