// Where kernels run: on CPU threads, or on a CUDA device.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

struct CUstream_st;

namespace lucerna {

enum class BackendChoice { automatic, cpu, cuda };

enum class Memory {
    backend,  ///< what kernels use
    staging,  ///< on the host, and quick to copy to and from the backend
};

/// A queue of work: calls take effect in order. One thread uses a backend at a time. Memory from one may be used by
/// another of its kind, so a second thread takes a sibling.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    virtual bool is_cuda() const = 0;
    const char* name() const { return is_cuda() ? "cuda" : "cpu"; }
    /// The card's name, or the number of threads.
    virtual std::string device() const = 0;
    /// Threads, or a card's multiprocessors.
    virtual int workers() const = 0;
    /// Another queue on the same device.
    virtual std::unique_ptr<Backend> sibling() const = 0;

    /// Throws OutOfMemory.
    virtual void* allocate(std::size_t bytes, Memory memory) = 0;
    virtual void release(void* data, Memory memory) noexcept = 0;
    virtual std::size_t free_bytes() const = 0;

    /// Queues a copy between any two places, on the host or the backend.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    virtual void fill(void* to, int byte, std::size_t bytes) = 0;
    /// Waits for all that is queued, and throws if any of it failed.
    virtual void finish() = 0;

    /// Queues `kernel(i)` for every i below `count`. For CUDA, the layer's .cu file must instantiate the kernel with
    /// LUCERNA_CUDA_KERNEL (core/cuda.cuh).
    template <class Kernel>
    void for_each(std::size_t count, const Kernel& kernel);

    /// Shares out ranges of indices among this backend's host threads, and waits.
    virtual void for_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) = 0;

    /// The CUDA stream; null on the CPU. It also makes the backend's device this thread's current one.
    virtual CUstream_st* stream() const { return nullptr; }
};

/// `threads` of 0 means every core.
std::unique_ptr<Backend> make_cpu_backend(int threads = 0);

/// Throws Error, saying why, if there is no usable device.
std::unique_ptr<Backend> make_cuda_backend(int device = 0);
/// 0 if there is no driver, or no CUDA in this build.
int cuda_device_count();

/// With `automatic`, falls back to the CPU and leaves the reason in `fallback_reason`.
std::unique_ptr<Backend> make_backend(BackendChoice choice, int threads, int device, std::string& fallback_reason);

template <class Kernel>
void launch_on_cuda(CUstream_st* stream, std::size_t count, const Kernel& kernel);

template <class Kernel>
void Backend::for_each(std::size_t count, const Kernel& kernel) {
    if (count == 0) return;
#ifdef LUCERNA_CUDA
    if (is_cuda()) return launch_on_cuda(stream(), count, kernel);
#endif
    for_ranges(count, [&kernel](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) kernel(i);
    });
}

}  // namespace lucerna
