#include "ui/tabs/studies/map_job.hpp"

#include "core/stopwatch.hpp"
#include "study/map/mapper.hpp"

namespace lucerna::ui {
namespace {

constexpr double kSecondsBetweenLooks = 0.25;

}  // namespace

MapJob::MapJob(const std::filesystem::path& file) : file_(file) {
    const LightMap& outline = file_->outline();
    latest_ = std::make_shared<const MapSnapshot>(std::make_shared<const MapHeader>(outline), 0, outline.emitted,
                                                  file_->read_channel(0));
}

void MapJob::fill(Simulation& simulation, const MapSettings& settings, std::shared_ptr<const LightMap> earlier,
                  Progress& progress) {
    Mapper mapper(simulation, settings, progress);
    if (earlier && !earlier->finished() && mapper.continues(*earlier)) mapper.resume(*earlier);
    earlier.reset();
    const auto header = std::make_shared<const MapHeader>(mapper.header());
    const auto publish = [&](std::shared_ptr<const LightMap> whole) {
        const std::size_t channel = min(wanted_.load(), header->channels() - 1);
        auto snapshot = std::make_shared<const MapSnapshot>(header, channel, mapper.emitted(), mapper.channel(channel));
        const std::scoped_lock lock(mutex_);
        latest_ = std::move(snapshot);
        whole_ = std::move(whole);
    };

    publish(nullptr);
    try {
        for (Stopwatch since; !mapper.finished(); mapper.advance()) {
            if (since.seconds() < kSecondsBetweenLooks) continue;
            publish(nullptr);
            since = {};
        }
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): what there is so far is kept, to go on from
    }
    publish(std::make_shared<const LightMap>(mapper.collect()));
    progress.check();
}

std::shared_ptr<const MapSnapshot> MapJob::look(std::size_t channel) {
    const std::scoped_lock lock(mutex_);
    wanted_ = channel;
    if (latest_ && latest_->channel != channel && (whole_ || file_)) {
        const std::span<const Arrivals> held = whole_ ? whole_->channel(channel) : std::span<const Arrivals>();
        latest_ = std::make_shared<const MapSnapshot>(
            latest_->header, channel, latest_->emitted,
            whole_ ? std::vector(held.begin(), held.end()) : file_->read_channel(channel));
    }
    return latest_;
}

std::shared_ptr<const LightMap> MapJob::whole() const {
    const std::scoped_lock lock(mutex_);
    return whole_;
}

}  // namespace lucerna::ui
