// [[source]] and [input].
#include <fmt/format.h>

#include <algorithm>

#include "setup/curve.hpp"
#include "setup/sections/sections.hpp"
#include "source/event_input.hpp"

namespace lucerna {
namespace {

using Kind = LightSource::Kind;

void describe_torch(Keys& keys, Torch& torch) {
    const Torch usual;
    keys.choice("shape", torch.shape, {kTorchShapeNames.begin(), kTorchShapeNames.end()}, 1);
    keys.vector("position", torch.centre, "mm");
    keys.vector("direction", torch.direction);
    keys.number("radius", torch.radius, {}, "mm");
    keys.vector("zenith", torch.zenith);
    keys.vector("azimuth", torch.azimuth);
    keys.number("distance", torch.distance);
    keys.number("wavelength", torch.wavelength, {}, "nm");
    keys.number("time", torch.time, {}, "ns");
    // Opticks keeps these three in the genstep, and does not use them either.
    if (keys.reading() || torch.polarisation != usual.polarisation) keys.vector("unused_pol", torch.polarisation);
    if (keys.reading() || torch.weight != usual.weight) keys.number("unused_weight", torch.weight);
    if (keys.reading() || torch.mode != usual.mode) keys.number("unused_mode", torch.mode);
}

/// A line and a spectrum take each other's place.
void describe_colour(Keys& keys, LightSource& source) {
    GivenCurve curve{false, source.spectrum_wavelengths, source.spectrum_intensities};
    if (keys.reading() || source.wavelength != 0) keys.number("wavelength", source.wavelength, {}, "nm");
    if (keys.given("wavelength")) curve = {};
    if (const Value* given = keys.exchange("spectrum", curve.axis.empty() ? Value{} : curve_value(curve))) {
        if (keys.given("wavelength")) keys.fail("spectrum", "cannot go with a wavelength; give one of them");
        curve = read_curve(keys, "spectrum", *given, {0}, CurveKind::spectrum);
        if (curve.by_energy) keys.fail("spectrum", "must be by wavelength, with values per unit wavelength");
        source.wavelength = 0;
    }
    source.spectrum_wavelengths = std::move(curve.axis);
    source.spectrum_intensities = std::move(curve.values);
}

void describe_own_source(Keys& keys, LightSource& source) {
    const auto applies = [&](const char* key) {
        const std::string reason = why_unused(source, key);
        if (!reason.empty()) keys.refuse(key, reason);
        return reason.empty();
    };
    if (applies("volume")) keys.text("volume", source.volume);
    if (applies("aim")) keys.text("aim", source.aim);
    if (applies("distance")) keys.number("distance", source.distance, {}, "mm");
    if (applies("position")) keys.vector("position", source.position, "mm");
    if (applies("direction")) keys.vector("direction", source.direction);
    if (applies("radius")) keys.number("radius", source.radius, {}, "mm");
    if (applies("half_angle_deg")) keys.number("half_angle_deg", source.half_angle_deg);

    // A deposit is an electron's unless it says otherwise, and a muon's light is the same.
    const bool usual_deposit = source.kind == Kind::deposit && source.particle == LightSource().particle;
    if (applies("particle") && (keys.reading() || !usual_deposit)) keys.text("particle", source.particle);
    if (applies("momentum_mev")) keys.number("momentum_mev", source.momentum_mev);
    if (applies("dedx_mev_mm")) keys.number("dedx_mev_mm", source.dedx_mev_mm);
    if (applies("length")) keys.number("length", source.length, {}, "mm; 0: to the edge of the world");
    if (applies("energy_mev")) keys.number("energy_mev", source.energy_mev);
    if (applies("cerenkov")) keys.flag("cerenkov", source.cerenkov);
    if (applies("scintillation")) keys.flag("scintillation", source.scintillation);
    if (applies("yield_scale")) keys.number("yield_scale", source.yield_scale);

    if (applies("spectrum") || applies("wavelength")) describe_colour(keys, source);
    if (applies("polarisation")) keys.vector("polarisation", source.polarisation);
    keys.number("time", source.time, {}, "ns");
    if (applies("pulse")) keys.choice("pulse", source.pulse, {kPulseNames.begin(), kPulseNames.end()});
    if (applies("pulse_width")) keys.number("pulse_width", source.pulse_width, {}, "ns");
    if (keys.reading() || source.each_event != EventVariation{})
        keys.table("each_event", [&](Keys& each) { describe_each_event(each, source.each_event); });
}

void describe_source(Keys& keys, LightSource& source) {
    keys.text("name", source.name);
    if (source.kind == Kind::automatic && (keys.given("position") || keys.given("aim"))) source.kind = Kind::point;
    keys.choice("kind", source.kind, {kSourceKindNames.begin(), kSourceKindNames.end()});
    if (uses(source, "count")) {
        keys.number("count", source.count, {0, kMaxPhotons});
    } else {
        keys.refuse("count", why_unused(source, "count"));
    }
    if (source.kind == Kind::torch) {
        describe_torch(keys, source.torch);
    } else {
        describe_own_source(keys, source);
    }
    if (!keys.reading()) return;
    // After one --set, another may still supply what is missing.
    for (const Problem& problem : validate(source)) {
        if (!keys.context().one_key || keys.given(problem.key)) keys.defer_failure(problem.key, problem.text);
    }
}

void describe_input(Keys& keys, std::optional<SourceFile>& file) {
    constexpr std::array kNames{"photons", "gensteps", "steps", "rays"};
    const char* chosen = nullptr;
    for (std::size_t i = 0; i < kNames.size(); ++i) {
        const auto kind = SourceFile::Kind(i);
        std::filesystem::path path = file && file->kind == kind ? file->path : "";
        keys.path(kNames[i], path);
        if (!keys.given(kNames[i])) continue;
        if (chosen != nullptr) keys.fail(kNames[i], fmt::format("cannot go with {}; give one file", chosen));
        chosen = kNames[i];
        file = path.empty() ? std::nullopt : std::optional(SourceFile{kind, path});
    }
    if (file && file->kind == SourceFile::Kind::steps) {
        keys.flag("all_events", file->all_events);
    } else {
        keys.refuse("all_events", "applies only to steps");
    }
}

}  // namespace

void describe_light(Keys& keys, SourceSettings& light) {
    keys.table("input", [&](Keys& input) { describe_input(input, light.file); });
    if (light.file) {
        keys.refuse("source", fmt::format("has no effect, since the light comes from {}", light.file->path.native()));
        light.sources.clear();
    }
    keys.tables("source", light.sources, describe_source, {.kind = Kind::automatic}, &LightSource::name);
}

}  // namespace lucerna
