#include <mutex>

#include "core/cuda.cuh"
#include "transport/cuda/transport_kernel.cuh"
#include "transport/generate_primaries.hpp"
#include "transport/transport.hpp"

namespace lucerna {
namespace {

/// Shared memory is taken from the first-level cache, which the geometry needs too.
constexpr unsigned kMaxPoolBytes = 192 << 10;
constexpr std::size_t kFewVolumes = 16;

/// As many rows as fit the card, and half as many warps, so that the queues have something to choose from.
PoolShape fit_pool(std::size_t depth) {
    int device = 0, shared = 0;
    check_cuda(cudaGetDevice(&device), "asking which card is in use");
    check_cuda(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
               "asking the card's size");
    const std::size_t limit = min<std::size_t>(shared - 2 * sizeof(Sums), kMaxPoolBytes);
    for (unsigned rows = kMaxRows;; --rows) {
        const PoolShape shape{rows, min(rows / 2 * kLanes, kMaxThreads), unsigned(depth) | 1};
        if (shape.bytes() <= limit || rows == 2) return shape;
    }
}

TransportKernel kernel_for(Features features) {
    return features == Features::all              ? transport_kernel<Features::all>
           : features == Features::complex_solids ? transport_kernel<Features::complex_solids>
           : features == Features::full_physics   ? transport_kernel<Features::full_physics>
                                                  : transport_kernel<Features::basic>;
}

}  // namespace

Counters Transport::run_on_cuda(const LaunchParams& launch, Progress& progress) {
    if (launch.first_slot == 0) generate_primaries_on_cuda(backend_.stream(), launch, has_complex_sources(launch));
    const TransportKernel kernel = kernel_for(features_);
    PoolShape shape = fit_pool(depth_);
    // Elsewhere a stage has so much code that fetching the next one's costs more than running with few lanes. Its
    // passes are long too, and the warps that see the end of a time slice first would wait for the others.
    const bool has_short_stages = features_ == Features::basic && launch.scene.volumes.size <= kFewVolumes;
    shape.lanes_to_stay = has_short_stages ? 18 : 12;
    shape.passes_untimed = has_short_stages && !launch.shares_gpu ? 32 : 1;
    const int blocks = backend_.workers();
    saved_pools_.resize(std::size_t(blocks) * shape.bytes());
    auto* const saved_pools = reinterpret_cast<uint4*>(saved_pools_.data());
    for (bool resuming = false;; resuming = true) {
        {
            // The size belongs to the kernel, and another thread's simulation may set another.
            static std::mutex sizing;
            const std::scoped_lock lock(sizing);
            check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shape.bytes())),
                       "sizing transport");
            kernel<<<blocks, shape.threads, shape.bytes(), backend_.stream()>>>(launch, shape, saved_pools, resuming);
        }
        check_cuda(cudaGetLastError(), "launching transport");
        const Counters counters = read_counters();
        if (counters.unfinished == 0) {
            if (launch.first_slot == 0) progress.add(launch.end_slot);
            return counters;
        }
        progress.check();
        backend_.fill(&launch.counters->unfinished, 0, sizeof counters.unfinished);
    }
}

}  // namespace lucerna
