#include "core/cuda.cuh"
#include "transport/cuda/transport_kernel.cuh"
#include "transport/generate_primaries.hpp"
#include "transport/transport.hpp"

namespace lucerna {
namespace {

/// Shared memory is taken from the first-level cache, which the geometry needs too.
constexpr unsigned kMostPoolBytes = 192 << 10;

/// As many rows as fit the card, and half as many warps, so that the queues have something to choose from.
PoolShape fit_pool(std::size_t depth) {
    int shared = 0;
    check_cuda(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0), "asking the card's size");
    const std::size_t room = min<std::size_t>(shared - 2 * sizeof(Sums), kMostPoolBytes);
    for (unsigned rows = kMostRows;; --rows) {
        const PoolShape shape{rows, min(rows / 2 * kLanes, kMostThreads), unsigned(depth) | 1};
        if (shape.bytes() <= room || rows == 2) return shape;
    }
}

FlyKernel fly_anywhere(Features features) {
    return features == Features::everything     ? fly<Features::everything>
           : features == Features::rare_physics ? fly<Features::rare_physics>
                                                : fly<Features::common>;
}

}  // namespace

Counters Transport::run_on_cuda(const Job& job, Progress& progress) {
    give_birth_on_cuda(backend_.stream(), job, has_rare_births(job));
    const FlyKernel kernel = only_boxes_ ? fly_among_boxes(features_) : fly_anywhere(features_);
    const PoolShape shape = fit_pool(depth_);
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shape.bytes())),
               "sizing transport");
    const int blocks = backend_.workers();
    parking_.resize(std::size_t(blocks) * shape.bytes());
    auto* const parking = reinterpret_cast<uint4*>(parking_.data());
    for (bool resuming = false;; resuming = true) {
        kernel<<<blocks, shape.threads, shape.bytes(), backend_.stream()>>>(job, shape, parking, resuming);
        check_cuda(cudaGetLastError(), "launching transport");
        const Counters counters = read_counters();
        if (counters.unfinished == 0) {
            progress.add(job.batch.count);
            return counters;
        }
        progress.check();
        backend_.fill(&job.counters->unfinished, 0, sizeof counters.unfinished);
    }
}

}  // namespace lucerna
