#include "core/cuda.cuh"
#include "core/error.hpp"

namespace lucerna {
namespace {

class CudaBackend final : public Backend {
public:
    explicit CudaBackend(int device) : device_(device) {
        select();
        check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "making a stream");
    }
    ~CudaBackend() override { cudaStreamDestroy(stream_); }

    bool is_cuda() const override { return true; }
    std::string device() const override {
        cudaDeviceProp properties{};
        check_cuda(cudaGetDeviceProperties(&properties, device_), "asking the card's name");
        return properties.name;
    }
    int workers() const override {
        int count = 0;
        check_cuda(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device_), "asking the card's size");
        return count;
    }
    std::unique_ptr<Backend> sibling() const override { return std::make_unique<CudaBackend>(device_); }

    void* allocate(std::size_t bytes, Memory memory) override {
        select();
        void* data = nullptr;
        check_cuda(memory == Memory::staging ? cudaMallocHost(&data, bytes) : cudaMalloc(&data, bytes),
                   fmt::format("allocating {} MB", bytes >> 20).c_str());
        return data;
    }
    void release(void* data, Memory memory) noexcept override {
        // Freeing fails only after an earlier fault, which finish() reports.
        memory == Memory::staging ? cudaFreeHost(data) : cudaFree(data);
    }
    std::size_t free_bytes() const override {
        select();
        std::size_t free = 0, total = 0;
        check_cuda(cudaMemGetInfo(&free, &total), "asking how much memory is free");
        return free;
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        if (bytes > 0) check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying memory");
    }
    void fill(void* to, int byte, std::size_t bytes) override {
        if (bytes > 0) check_cuda(cudaMemsetAsync(to, byte, bytes, stream()), "clearing memory");
    }
    void finish() override { check_cuda(cudaStreamSynchronize(stream_), "running a kernel"); }

    void for_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) override {
        work(0, count);
    }
    CUstream_st* stream() const override {
        select();
        return stream_;
    }

private:
    /// The current device belongs to the thread, and another backend may have changed it.
    void select() const { check_cuda(cudaSetDevice(device_), "choosing the GPU"); }

    int device_;
    cudaStream_t stream_ = nullptr;
};

__global__ void probe() {}

}  // namespace

void check_cuda(cudaError_t status, const char* doing) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // so that a failure that can be survived is not blamed on the next launch
    if (status == cudaErrorMemoryAllocation) throw OutOfMemory("the GPU ran out of memory while {}", doing);
    throw Error("CUDA failed while {}: {}", doing, cudaGetErrorString(status));
}

int cuda_device_count() {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) == cudaSuccess) return devices;
    cudaGetLastError();
    return 0;
}

std::unique_ptr<Backend> make_cuda_backend(int device) {
    int driver = 0, devices = 0;
    check_cuda(cudaDriverGetVersion(&driver), "looking for the driver");
    if (driver == 0) throw Error("no NVIDIA driver is installed");
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status == cudaErrorInsufficientDriver) {
        throw Error("the NVIDIA driver supports CUDA {}.{}, and this program needs {}; update the driver",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    }
    check_cuda(status, "looking for a GPU");
    if (device < 0 || device >= devices)
        throw InputError("there is no GPU {}; this machine has {}, numbered from 0", device, devices);
    auto backend = std::make_unique<CudaBackend>(device);
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, probe), "loading kernels for this GPU (rebuild on this machine)");
    return backend;
}

}  // namespace lucerna
