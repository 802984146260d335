#include <cuda_gl_interop.h>

#include <map>

#include "app/window/interop.hpp"
#include "core/cuda.cuh"

namespace lucerna {
namespace {

class CudaInterop final : public ui::Interop {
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

    void attach(unsigned buffer) override {
        cudaGraphicsResource* resource = nullptr;
        check_cuda(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard),
                   "sharing a buffer with OpenGL");
        resources_[buffer] = resource;
    }

    void detach(unsigned buffer) noexcept override {
        const auto entry = resources_.extract(buffer);
        if (entry && cudaGraphicsUnregisterResource(entry.mapped()) != cudaSuccess) cudaGetLastError();
    }

    void* map(unsigned buffer, Backend& backend) override {
        cudaGraphicsResource*& resource = resources_.at(buffer);
        check_cuda(cudaGraphicsMapResources(1, &resource, backend.stream()), "mapping a buffer");
        void* memory = nullptr;
        std::size_t bytes = 0;
        const cudaError_t status = cudaGraphicsResourceGetMappedPointer(&memory, &bytes, resource);
        if (status != cudaSuccess) cudaGraphicsUnmapResources(1, &resource, backend.stream());
        check_cuda(status, "finding a mapped buffer");
        return memory;
    }

    void unmap(unsigned buffer, Backend& backend) override {
        check_cuda(cudaGraphicsUnmapResources(1, &resources_.at(buffer), backend.stream()),
                   "handing a buffer back to OpenGL");
    }

private:
    std::map<unsigned, cudaGraphicsResource*> resources_;
};

}  // namespace

std::unique_ptr<ui::Interop> make_cuda_interop() { return std::make_unique<CudaInterop>(); }

}  // namespace lucerna
