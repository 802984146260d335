#include "app/cluster.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "app/console.hpp"
#include "app/mpi/world.hpp"
#include "core/error.hpp"

namespace lucerna {
namespace {

constexpr std::uint64_t kMaxShards = 1'000'000;
/// prterun, like any PMIx launcher, tells the size only to MPI itself.
constexpr std::uint32_t kUnknownSize = 0;

/// Launchers tell a process who it is through its environment. 0 if the variable is absent.
std::uint32_t launcher_says(const char* variable) {
    const char* const text = std::getenv(variable);
    return text == nullptr ? 0 : std::uint32_t(std::strtoul(text, nullptr, 10));
}

/// How many processes Open MPI is to join. Under any other launcher each would do the whole job and write it to the
/// same place, so that throws InputError.
std::uint32_t ranks_launched() {
    if (const std::uint32_t size = launcher_says("OMPI_COMM_WORLD_SIZE"); size > 0) return size;
    // With --pty, srun gives only its first task a terminal, and what is typed there runs alone.
    if (launcher_says("SLURM_PTY_PORT") > 0) return 1;
    const std::uint32_t tasks = launcher_says("SLURM_STEP_NUM_TASKS");
    if (std::getenv("PMIX_RANK") != nullptr) return tasks > 0 ? tasks : kUnknownSize;
    if (std::getenv("PMI_PORT") != nullptr && std::getenv("PMI_ID") != nullptr) {
        throw InputError(
            "this is one of the processes of a launcher that is not Open MPI's (PMI_PORT is set), so they cannot share "
            "the "
            "work; use Open MPI's mpirun, or give each its --shard I/N, or add --no-mpi if each has a job of its own");
    }
    for (const char* variable : {"PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (launcher_says(variable) <= 1) continue;
        throw InputError(
            "this is one of {} processes of a launcher that is not Open MPI's ({} is set), so they cannot share the "
            "work; use Open MPI's mpirun or 'srun --mpi=pmix', or give each its --shard I/N, or add --no-mpi if each "
            "has a job of its own",
            launcher_says(variable), variable);
    }
    return 1;
}

/// Throws Error if MPI cannot be loaded, or does not join the `size` processes that the launcher started.
std::unique_ptr<MpiWorld> join_mpi(std::uint32_t size) {
    const std::string count = size == kUnknownSize ? "several" : fmt::to_string(size);
    void* const module = dlopen("lucerna_mpi.so", RTLD_NOW | RTLD_GLOBAL);
    void* const join = module != nullptr ? dlsym(module, "lucerna_join_mpi") : nullptr;
    if (join == nullptr) {
        throw Error(
            "started as one of {} MPI ranks, but Open MPI cannot be loaded ({}); put its lib folder on "
            "LD_LIBRARY_PATH, or use --shard I/N",
            count, dlerror());
    }
    std::unique_ptr<MpiWorld> world(reinterpret_cast<decltype(&lucerna_join_mpi)>(join)());
    if (world->shard().count == size || (size == kUnknownSize && world->shard().index == launcher_says("PMIX_RANK")))
        return world;
    throw Error(
        "the launcher started {} processes, but Open MPI joined {}; start them with the mpirun of the same Open MPI, "
        "or use --shard I/N",
        count, world->shard().count);
}

[[noreturn]] void end_job(const MpiWorld& mpi, const std::string& cause, int status) {
    // Every rank meets the same bad input. Rank 0 gets time to end the job first, so that it is told once.
    if (mpi.shard().index > 0) std::this_thread::sleep_for(std::chrono::milliseconds(500));
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    report_error(fmt::format("rank {} of {}, on {}, ends the job: {}", mpi.shard().index, mpi.shard().count,
                             host.data(), cause));
    mpi.abort(status);
    _exit(status);
}

}  // namespace

void ClusterOptions::declare_shard(Command& command) {
    command.option("--shard", "I/N", "Run only part I of N, for 'lucerna merge'; count I from 0 or from 1",
                   [this](const std::string& text) {
                       const std::size_t slash = text.find('/');
                       if (slash == std::string::npos) throw InputError("'{}' is not I/N, such as 2/10", text);
                       const std::uint64_t count = parse_count(text.substr(slash + 1), 1, kMaxShards);
                       const std::uint64_t index = parse_count(text.substr(0, slash));
                       if (index > count) throw InputError("there is no shard {} of {}", index, count);
                       shard_ = {std::uint32_t(index % count), std::uint32_t(count)};
                       alone_ = true;
                   });
}

void ClusterOptions::declare_ranks(Command& command) {
    command.flag("--no-mpi", "Work alone, even if started by mpirun or srun", alone_);
}

int ClusterOptions::run(const std::function<int(const Communicator&, Progress&)>& work) const {
    Progress progress;
    const std::uint32_t size = alone_ ? 1 : ranks_launched();
    if (size == 1) return work({}, progress);

    const std::unique_ptr<MpiWorld> world = join_mpi(size);
    const MpiWorld& mpi = *world;
    const Communicator communicator{mpi.shard(), [&](std::span<std::uint64_t> values) { mpi.sum(values, progress); },
                                    mpi.local_rank()};
    try {
        if (!communicator.is_root() && std::freopen("/dev/null", "w", stdout) == nullptr)
            throw Error("cannot open /dev/null");
        const int status = work(communicator, progress);
        if (status != 0) mpi.abort(status);
        barrier(communicator);
        mpi.finalize();
        return 0;
    } catch (const InputError& error) {
        end_job(mpi, message_of(error), 2);
    } catch (const Interrupted& error) {
        end_job(mpi, error.what(), 130);
    } catch (const std::exception& error) {
        end_job(mpi, error.what(), 1);
    }
}

}  // namespace lucerna
