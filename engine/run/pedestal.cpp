#include "run/pedestal.hpp"

#include <algorithm>

#include "readout/response/responder.hpp"

namespace lucerna {

double measure_pedestal(Backend& backend, const Scene& scene, RunSettings settings, std::uint64_t events_in_run,
                        const Progress& progress) {
    constexpr std::uint64_t kMostEvents = 400;
    const auto has_noise = [](const ResponseGroup& group) {
        return group.dark_rate_khz > 0 ||
               (group.electronics.noise_mv > 0 && group.electronics.digitiser != Electronics::Digitiser::gate);
    };
    if (std::ranges::none_of(settings.response.groups, has_noise)) return 0;
    settings.save = {};
    settings.seed = ~settings.seed;
    settings.response.trigger_sensors = 0;
    std::vector<EventInput> empty(min(events_in_run, kMostEvents));
    for (std::uint32_t number = 0; EventInput& input : empty) input.number = number++;
    std::vector<EventTotals> events(empty.size());
    Responder responder(backend, scene, settings);
    NullSink sink;
    responder.begin_batch();
    responder.finish(empty, settings, sink, events, progress);
    double sum = 0;
    for (const EventTotals& event : events) sum += event.response.charge;
    return sum / double(events.size());
}

}  // namespace lucerna
