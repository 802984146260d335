#include <cuda_gl_interop.h>

#include "app/window/interop.hpp"
#include "core/cuda.cuh"

namespace lucerna {
namespace {

class CudaInterop final : public Interop {
public:
    int cuda_card() const override {
        int card = 0;
        check_cuda(cudaGetDevice(&card), "asking which card is in use");
        return card;
    }

    std::vector<int> opengl_cards() const override {
        constexpr unsigned kMaxCards = 16;
        std::vector<int> cards(kMaxCards);
        unsigned count = 0;
        const bool known = cudaGLGetDevices(&count, cards.data(), kMaxCards, cudaGLDeviceListAll) == cudaSuccess;
        cudaGetLastError();  // so that a failure is not blamed on the next launch
        cards.resize(known ? count : 0);
        return cards;
    }

    void attach(unsigned texture) override {
        check_cuda(
            cudaGraphicsGLRegisterImage(&resource_, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard),
            "sharing a texture with OpenGL");
    }

    void detach() noexcept override {
        if (cudaGraphicsUnregisterResource(resource_) != cudaSuccess) cudaGetLastError();
    }

    void write(Backend& backend, const std::uint32_t* pixels, int width, int height) override {
        check_cuda(cudaGraphicsMapResources(1, &resource_, backend.stream()), "mapping a texture");
        const std::size_t row_bytes = std::size_t(width) * sizeof(std::uint32_t);
        cudaArray_t array = nullptr;
        cudaError_t status = cudaGraphicsSubResourceGetMappedArray(&array, resource_, 0, 0);
        if (status == cudaSuccess) {
            status = cudaMemcpy2DToArrayAsync(array, 0, 0, pixels, row_bytes, row_bytes, height,
                                              cudaMemcpyDeviceToDevice, backend.stream());
        }
        const cudaError_t unmapped = cudaGraphicsUnmapResources(1, &resource_, backend.stream());
        check_cuda(status, "writing a texture");
        check_cuda(unmapped, "handing a texture back to OpenGL");
    }

private:
    cudaGraphicsResource* resource_ = nullptr;
};

}  // namespace

std::unique_ptr<Interop> make_cuda_interop() { return std::make_unique<CudaInterop>(); }

}  // namespace lucerna
