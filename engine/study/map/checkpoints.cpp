#include "study/map/checkpoints.hpp"

#include "core/error.hpp"
#include "io/output_file.hpp"
#include "study/map/map_file.hpp"

namespace lucerna {
namespace {

constexpr double kCheckpointSeconds = 60;
/// By default, checkpoints take no more of the time than this.
constexpr double kCheckpointFraction = 0.05;
/// Sums up to this size can be saved in the moment that an interruption allows.
constexpr std::size_t kQuickBytes = std::size_t{64} << 20;

}  // namespace

bool Checkpoints::resume(bool overwrite) {
    if (broadcast(communicator_, std::filesystem::exists(file_) ? "found" : "").empty()) return false;
    try {
        const MapFile checkpoint(file_);
        if (!mapper_.continues(checkpoint.outline()))
            throw InputError("{}: this checkpoint is of another setup, grid, count or seed", file_.native());
        mapper_.resume(communicator_.is_root() ? checkpoint.read_whole() : checkpoint.outline());
        return true;
    } catch (const InputError& error) {
        if (overwrite) return false;
        throw OutputExists("{}; repeat the command that made it", error.what());
    }
}

void Checkpoints::run() {
    try {
        while (!mapper_.finished()) {
            mapper_.advance();
            if (!mapper_.finished() && is_due()) save(progress_);
        }
    } catch (const Interrupted&) {
        if (communicator_.shard.count == 1 && mapper_.photons() > 0 && mapper_.bytes() <= kQuickBytes) save(Progress());
        throw;
    }
}

void Checkpoints::remove() const {
    std::filesystem::remove(file_);
    Draft{file_};  // clears away one that a kill left half written
}

bool Checkpoints::is_due() const {
    const double interval = seconds_.value_or(max(kCheckpointSeconds, saving_seconds_ / kCheckpointFraction));
    std::uint64_t due = communicator_.is_root() && since_.seconds() >= interval ? 1 : 0;
    communicator_.sum(std::span(&due, 1));
    return due != 0;
}

void Checkpoints::save(const Progress& progress) {
    const Stopwatch saving;
    const LightMap map = mapper_.collect();
    if (communicator_.is_root()) write_map(file_, map, progress);
    saving_seconds_ = saving.seconds();
    since_ = {};
}

}  // namespace lucerna
