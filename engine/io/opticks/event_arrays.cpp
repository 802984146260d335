#include "io/opticks/event_arrays.hpp"

#include "core/error.hpp"
#include "transport/step_limit.hpp"

namespace lucerna {
namespace {

std::uint32_t count_field(std::uint64_t count, Array array) {
    const std::uint64_t largest = array == Array::domain ? 0xffffffff : 0x7fffffff;
    if (count > largest) {
        throw InputError("{} cannot count to {}; leave it out of run.save, or use fewer photons an event",
                         name_of(array), count);
    }
    return std::uint32_t(count);
}

}  // namespace

void check_event_arrays(const EventInput& input, const RunSettings& settings) {
    if (settings.save.has_any({Array::domain, Array::rec})) count_field(input.count(), Array::domain);
}

void write_event_arrays(const EventInput& input, const RunSettings& settings, const Domain& scales,
                        const Tallier& tallier, const Tallies& tallies, ArraySink& sink) {
    const ArraySet& save = settings.save;
    if (save.has(Array::genstep) && !input.gensteps.empty())
        sink.write(Array::genstep, std::as_bytes(std::span(input.gensteps)));
    if (save.has(Array::seqnib_table)) {
        std::vector<std::uint32_t> table;
        for (const std::uint64_t count : tallier.history_lengths())
            table.push_back(count_field(count, Array::seqnib_table));
        sink.write(Array::seqnib_table, std::as_bytes(std::span(table)));
    }
    if (save.has_any({Array::domain, Array::rec})) {
        const auto gensteps = std::uint32_t(input.gensteps.size()),
                   photons = std::uint32_t(tallies.photons + tallies.secondaries);
        const auto if_saved = [&](Array array, std::uint32_t value) { return save.has(array) ? value : 0; };
        const struct {
            Domain scales;
            std::uint32_t sizes[4][4];
        } domain{scales,
                 {{gensteps, photons, settings.max_bounce.value_or(kHighestStepLimit), 0},
                  {if_saved(Array::record, settings.max_record), if_saved(Array::rec, settings.max_record),
                   if_saved(Array::seq, 1), 0},
                  {gensteps, photons, photons, std::uint32_t(tallies.hits)},
                  {if_saved(Array::record, photons), if_saved(Array::rec, photons), if_saved(Array::seq, photons), 0}}};
        sink.write(Array::domain, std::as_bytes(std::span(&domain, 1)));
    }
}

}  // namespace lucerna
