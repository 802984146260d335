#include "app/open_mpi.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "core/stopwatch.hpp"

namespace lucerna {
namespace {

constexpr const char* kLibrary = "libmpi.so.40";
// From Open MPI's mpi.h.
constexpr int kThreadFunneled = 1;
constexpr std::uintptr_t kInPlace = 1;

/// A message counts its values in an int, and the library makes copies of its size.
constexpr std::size_t kMaxValues = 1 << 24;

}  // namespace

void* OpenMpi::find(const char* name) const {
    void* const symbol = dlsym(library_, name);
    if (symbol == nullptr) throw Error("{} lacks {}, so it is not Open MPI 3 to 5; use --shard I/N", kLibrary, name);
    return symbol;
}

template <class... Args>
void OpenMpi::call(const char* name, Args... args) const {
    if (const int code = reinterpret_cast<int (*)(Args...)>(find(name))(args...); code != 0)
        throw Error("{} failed with code {}", name, code);
}

OpenMpi::OpenMpi(std::uint32_t size) : library_(dlopen(kLibrary, RTLD_NOW | RTLD_GLOBAL)) {
    if (library_ == nullptr) {
        throw Error(
            "started as one of {} MPI ranks, but Open MPI cannot be loaded ({}); put its lib folder on "
            "LD_LIBRARY_PATH, or use --shard I/N",
            size, dlerror());
    }
    world_ = find("ompi_mpi_comm_world");
    int provided = 0, rank = 0, joined = 0;
    call("MPI_Init_thread", nullptr, nullptr, kThreadFunneled, &provided);
    call("MPI_Comm_rank", world_, &rank);
    call("MPI_Comm_size", world_, &joined);
    shard_ = {std::uint32_t(rank), std::uint32_t(joined)};
    if (shard_.count != size) {
        throw Error(
            "the launcher started {} processes, but Open MPI joined {}; start them with the mpirun of the same "
            "Open MPI, or use --shard I/N",
            size, joined);
    }
}

void OpenMpi::sum(std::span<std::uint64_t> values, const Progress& progress) const {
    void* request = nullptr;
    call("MPI_Ibarrier", world_, &request);
    const Stopwatch waiting;
    for (int done = 0; done == 0; call("MPI_Test", &request, &done, nullptr)) {
        progress.check();
        if (waiting.seconds() > 1e-3) std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    for (std::size_t at = 0; at < values.size(); at += kMaxValues) {
        call("MPI_Allreduce", kInPlace, &values[at], int(std::min(kMaxValues, values.size() - at)),
             find("ompi_mpi_uint64_t"), find("ompi_mpi_op_sum"), world_);
    }
}

void OpenMpi::finalize() const { call("MPI_Finalize"); }

void OpenMpi::abort(int status) const {
    call("MPI_Abort", world_, status);
    _exit(status);
}

}  // namespace lucerna
