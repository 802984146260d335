#include "setup/edits.hpp"

#include <cmath>

#include "core/error.hpp"

namespace lucerna {
namespace {

/// The sources that a count or a wavelength applies to. A setup with none gets the point that Lucerna chooses.
std::vector<LightSource*> countable_sources(Settings& setup, const char* what) {
    if (setup.source.file) {
        throw InputError("{} does not apply to {}, which says itself what light it holds", what,
                         setup.source.file->path.native());
    }
    if (setup.source.sources.empty()) setup.source.sources.push_back({.kind = LightSource::Kind::automatic});
    std::vector<LightSource*> found;
    for (LightSource& source : setup.source.sources) {
        if (source.kind != LightSource::Kind::track && source.kind != LightSource::Kind::deposit)
            found.push_back(&source);
    }
    if (found.empty())
        throw InputError("{} does not apply to a track or a deposit, whose light follows from its energy", what);
    return found;
}

}  // namespace

void set_count(Settings& setup, std::uint64_t count) {
    const std::vector<LightSource*> sources = countable_sources(setup, "a count");
    std::uint64_t weight_left = 0;
    for (const LightSource* source : sources) weight_left += source->count;
    for (LightSource* source : sources) {
        const double fraction = source->count == weight_left ? 1 : double(source->count) / double(weight_left);
        weight_left -= source->count;
        source->count = std::uint64_t(std::llround(fraction * double(count)));
        count -= source->count;
    }
}

void set_wavelength(Settings& setup, double wavelength) {
    for (LightSource* source : countable_sources(setup, "a wavelength")) {
        if (source->kind == LightSource::Kind::torch) {
            source->torch.wavelength = float(wavelength);
            continue;
        }
        source->wavelength = wavelength;
        source->spectrum_wavelengths.clear();
        source->spectrum_intensities.clear();
    }
}

void set_events(Settings& setup, std::uint32_t events) {
    if (events < 1 || events > kMaxEvents)
        throw InputError("run.events is {}; it must be from 1 to {}", events, kMaxEvents);
    setup.events = events;
    for (LightSource& source : setup.source.sources) source.each_event.all_events = source.each_event.table.empty();
    if (setup.source.file && setup.source.file->kind == SourceFile::Kind::steps) setup.source.file->all_events = false;
}

Settings only_event(Settings setup, std::uint32_t number) {
    set_events(setup, 1);
    setup.first_event = number;
    return setup;
}

Changes changes_between(const Settings& before, const Settings& after) {
    const bool geometry =
        before.geometry != after.geometry || before.gdml_setup != after.gdml_setup || before.defines != after.defines;
    return {.geometry = geometry,
            .scene = geometry || before.scene != after.scene,
            .source = before.source != after.source,
            .backend = before.backend != after.backend || before.threads != after.threads};
}

}  // namespace lucerna
