#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <new>

#include "core/backend.hpp"
#include "core/cgroup.hpp"
#include "core/error.hpp"

namespace lucerna {
namespace {

constexpr std::align_val_t kAlignment{128};

const CgroupLimits& limits() {
    static const CgroupLimits read = read_cgroup_limits();
    return read;
}

int usable_cores() { return std::min(tbb::info::default_concurrency(), limits().cpus.value_or(INT_MAX)); }

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(int threads) : arena_(threads > 0 ? threads : usable_cores()) {}

    bool is_cuda() const override { return false; }
    std::string device() const override {
        return fmt::format("{} CPU thread{}", arena_.max_concurrency(), arena_.max_concurrency() == 1 ? "" : "s");
    }
    int workers() const override { return arena_.max_concurrency(); }
    std::unique_ptr<Backend> sibling() const override { return make_cpu_backend(arena_.max_concurrency()); }

    void* allocate(std::size_t bytes, Memory /*memory*/) override {
        void* data = operator new(bytes, kAlignment, std::nothrow);
        if (data == nullptr) throw OutOfMemory("out of memory: could not get {} MB more", bytes >> 20);
        return data;
    }
    void release(void* data, Memory /*memory*/) noexcept override { operator delete(data, kAlignment); }
    /// Half of the memory that it may use: its free pages say little, since the file cache takes most of them.
    std::size_t free_bytes() const override {
        return std::min(std::size_t(sysconf(_SC_PHYS_PAGES)) * getpagesize(),
                        limits().memory_bytes.value_or(SIZE_MAX)) /
               2;
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        if (bytes > 0) std::memcpy(to, from, bytes);
    }
    void fill(void* to, int byte, std::size_t bytes) override {
        if (bytes > 0) std::memset(to, byte, bytes);
    }
    void finish() override {}

    void for_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) override {
        arena_.execute([&] {
            tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count),
                              [&](const auto& range) { work(range.begin(), range.end()); });
        });
    }

private:
    tbb::task_arena arena_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads) { return std::make_unique<CpuBackend>(threads); }

}  // namespace lucerna
