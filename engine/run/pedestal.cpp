#include "run/pedestal.hpp"

#include <algorithm>

#include "readout/response/responder.hpp"

namespace lucerna {

Summary with_pedestal(Summary summary, Backend& backend, const Scene& scene, RunSettings settings,
                      const Progress& progress) {
    constexpr std::uint64_t kMostEvents = 400;
    const auto has_noise = [](const ResponseGroup& group) {
        return group.dark_rate_khz > 0 ||
               (group.electronics.noise_mv > 0 && group.electronics.digitiser != Electronics::Digitiser::gate);
    };
    if (!summary.response || summary.response->recorded_events < 2 ||
        std::ranges::none_of(settings.response.groups, has_noise))
        return summary;
    settings.save = {};
    settings.seed = ~settings.seed;
    settings.response.trigger_sensors = 0;
    std::vector<EventInput> empty(min(summary.events, kMostEvents));
    for (std::uint32_t number = 0; EventInput& input : empty) input.number = number++;
    std::vector<EventTotals> events(empty.size());
    Responder responder(backend, scene, settings);
    NullSink sink;
    responder.begin_batch();
    responder.finish(empty, settings, sink, events, progress);
    for (const EventTotals& event : events) summary.response->pedestal += event.response.charge / double(events.size());
    return summary;
}

}  // namespace lucerna
