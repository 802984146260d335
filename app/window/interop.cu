#include <cuda_gl_interop.h>

#include <algorithm>

#include "app/window/interop.hpp"
#include "core/cuda.cuh"
#include "core/error.hpp"

namespace lucerna {

SharedTexture::SharedTexture(unsigned texture) {
    constexpr unsigned kMostCards = 16;
    int own = 0, cards[kMostCards] = {};
    unsigned count = 0;
    check_cuda(cudaGetDevice(&own), "asking which card is in use");
    // Where the driver cannot say which cards OpenGL uses, registering is the test.
    const bool known = cudaGLGetDevices(&count, cards, kMostCards, cudaGLDeviceListAll) == cudaSuccess && count > 0;
    cudaGetLastError();
    if (known && std::find(cards, cards + count, own) == cards + count) throw Error("OpenGL runs on another card");
    check_cuda(cudaGraphicsGLRegisterImage(&resource_, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard),
               "sharing a texture with OpenGL");
}

SharedTexture::~SharedTexture() { cudaGraphicsUnregisterResource(resource_); }

void SharedTexture::write(Backend& backend, const std::uint32_t* pixels, int width, int height) {
    check_cuda(cudaGraphicsMapResources(1, &resource_, backend.stream()), "mapping a texture");
    const std::size_t row_bytes = std::size_t(width) * sizeof(std::uint32_t);
    cudaArray_t array = nullptr;
    cudaError_t status = cudaGraphicsSubResourceGetMappedArray(&array, resource_, 0, 0);
    if (status == cudaSuccess) {
        status = cudaMemcpy2DToArrayAsync(array, 0, 0, pixels, row_bytes, row_bytes, height, cudaMemcpyDeviceToDevice,
                                          backend.stream());
    }
    const cudaError_t unmapped = cudaGraphicsUnmapResources(1, &resource_, backend.stream());
    check_cuda(status, "writing a texture");
    check_cuda(unmapped, "handing a texture back to OpenGL");
}

}  // namespace lucerna
