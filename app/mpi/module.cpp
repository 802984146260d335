// MPI's default handler ends the job at any error, so no call's result needs checking.
#include <mpi.h>

#include <algorithm>
#include <thread>

#include "app/mpi/world.hpp"
#include "core/stopwatch.hpp"

namespace lucerna {
namespace {

/// A message counts its values in an int, and the library makes copies of its size.
constexpr std::size_t kMaxValues = 1 << 24;

class World final : public MpiWorld {
public:
    World() {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &size_);
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
        MPI_Comm_rank(machine, &local_rank_);
        MPI_Comm_free(&machine);
    }

    Shard shard() const override { return {std::uint32_t(rank_), std::uint32_t(size_)}; }
    int local_rank() const override { return local_rank_; }

    void sum(std::span<std::uint64_t> values, const Progress& progress) const override {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        const Stopwatch waiting;
        for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
            progress.check();
            if (waiting.seconds() > 1e-3) std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
        for (std::size_t at = 0; at < values.size(); at += kMaxValues) {
            MPI_Allreduce(MPI_IN_PLACE, &values[at], int(std::min(kMaxValues, values.size() - at)), MPI_UINT64_T,
                          MPI_SUM, MPI_COMM_WORLD);
        }
    }

    void finalize() const override { MPI_Finalize(); }
    void abort(int status) const override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
    int rank_ = 0, size_ = 0, local_rank_ = 0;
};

}  // namespace

MpiWorld* lucerna_join_mpi() { return new World; }

}  // namespace lucerna
