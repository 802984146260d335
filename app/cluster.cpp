#include "app/cluster.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <sstream>

#include "app/console.hpp"
#include "app/open_mpi.hpp"

namespace lucerna {
namespace {

constexpr std::uint64_t kMaxShards = 1'000'000;
constexpr int kMaxGpus = 64;

/// Launchers tell a process who it is through its environment. 0 if the variable is absent.
std::uint32_t launcher_says(const char* variable) {
    const char* const text = std::getenv(variable);
    return text == nullptr ? 0 : std::uint32_t(std::strtoul(text, nullptr, 10));
}

/// How many processes Open MPI is to join. Under any other launcher each would do the whole job and write it to the
/// same place, so that throws InputError.
std::uint32_t ranks_launched() {
    if (const std::uint32_t size = launcher_says("OMPI_COMM_WORLD_SIZE"); size > 0) return size;
    const std::uint32_t tasks = launcher_says("SLURM_STEP_NUM_TASKS");
    if (tasks > 1 && std::getenv("PMIX_RANK") != nullptr) return tasks;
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

/// As CUDA_VISIBLE_DEVICES would name them.
std::vector<std::string> usable_gpus() {
    std::vector<std::string> gpus;
    if (const char* const listed = std::getenv("CUDA_VISIBLE_DEVICES")) {
        std::istringstream names(listed);
        for (std::string name; std::getline(names, name, ',');) gpus.push_back(name);
        return gpus;
    }
    // CUDA numbers from 0 those that a container or a batch system lets it open.
    for (int i = 0; i < kMaxGpus; ++i) {
        const int device = open(fmt::format("/dev/nvidia{}", i).c_str(), O_RDONLY);
        if (device < 0) continue;
        close(device);
        gpus.push_back(fmt::to_string(gpus.size()));
    }
    return gpus;
}

/// CUDA reads the variable when it starts, and it then holds for every thread.
void claim_gpu() {
    const bool by_mpirun = std::getenv("OMPI_COMM_WORLD_LOCAL_RANK") != nullptr;
    const std::uint32_t place = launcher_says(by_mpirun ? "OMPI_COMM_WORLD_LOCAL_RANK" : "SLURM_LOCALID");
    const std::vector<std::string> gpus = usable_gpus();
    if (gpus.size() > 1) setenv("CUDA_VISIBLE_DEVICES", gpus[place % gpus.size()].c_str(), 1);
}

[[noreturn]] void end_job(const OpenMpi& mpi, const char* cause, int status) {
    // Every rank meets the same bad input. Rank 0 gets time to end the job first, so that it is told once.
    if (mpi.shard().index > 0) std::this_thread::sleep_for(std::chrono::milliseconds(500));
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    report_error(fmt::format("rank {} of {}, on {}, ends the job: {}", mpi.shard().index, mpi.shard().count,
                             host.data(), cause));
    mpi.abort(status);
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

    claim_gpu();
    const OpenMpi mpi(size);
    const Communicator communicator{mpi.shard(), [&](std::span<std::uint64_t> values) { mpi.sum(values, progress); }};
    try {
        if (!communicator.is_root() && std::freopen("/dev/null", "w", stdout) == nullptr)
            throw Error("cannot open /dev/null");
        const int status = work(communicator, progress);
        if (status != 0) mpi.abort(status);
        barrier(communicator);
        mpi.finalize();
        return 0;
    } catch (const InputError& error) {
        end_job(mpi, error.what(), 2);
    } catch (const Interrupted& error) {
        end_job(mpi, error.what(), 130);
    } catch (const std::exception& error) {
        end_job(mpi, error.what(), 1);
    }
}

std::string broadcast(const Communicator& communicator, const std::string& text) {
    std::vector<std::uint64_t> letters;
    if (communicator.is_root()) letters.assign(text.begin(), text.end());
    std::uint64_t size = letters.size();
    communicator.sum(std::span(&size, 1));
    letters.resize(size);
    communicator.sum(letters);
    return {letters.begin(), letters.end()};
}

void barrier(const Communicator& communicator) { communicator.sum({}); }

}  // namespace lucerna
