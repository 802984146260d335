#include "source/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "source/particles.hpp"

namespace lucerna {
namespace {

using enum LightSource::Kind;

constexpr double kLongest = 1e12;  // mm or ns

bool among(const LightSource& source, std::initializer_list<LightSource::Kind> kinds) {
    return std::ranges::count(kinds, source.kind) > 0;
}

bool kind_has(const LightSource& source, std::string_view key) {
    if (key == "count") return !among(source, {track, deposit});
    if (source.kind == torch) return false;
    if (key == "time" || key == "each_event") return true;
    if (key == "volume") return source.kind == volume;
    if (key == "position" || key == "aim" || key == "distance") return !among(source, {automatic, volume});
    if (key == "direction") return among(source, {beam, cone, disc, track});
    if (key == "radius") return among(source, {beam, disc, sphere});
    if (key == "half_angle_deg") return source.kind == cone;
    if (key == "energy_mev") return source.kind == deposit;
    if (key == "yield_scale" || key == "particle") return among(source, {track, deposit});
    if (key == "wavelength" || key == "spectrum" || key == "polarisation" || key.starts_with("pulse")) {
        return !among(source, {track, deposit});
    }
    return source.kind == track;
}

class Review {
public:
    explicit Review(const LightSource& source) : source_(source) {}

    void require(const char* key, bool holds, std::string text) {
        if (!holds && (source_.kind == torch || uses(source_, key))) problems.push_back({key, std::move(text)});
    }
    void within(const char* key, double value, double least, double most) {
        require(key, value >= least && value <= most,
                fmt::format("is {}; it must be from {:g} to {:g}", value, least, most));
    }
    void has_length(const char* key, DVec3 vector) {
        require(key, is_finite(vector) && max_abs(vector) > 1e-30, "is zero; give a direction, such as [0, 0, 1]");
    }
    void is_place(DVec3 position) {
        require("position", is_finite(position) && max_abs(position) <= kLongest, "is too far away; give it in mm");
    }
    void is_light(const char* key, double wavelength) {
        require(key, wavelength >= 1 && wavelength <= 1e6,
                fmt::format("has {} nm, which is no light; give it in nm, such as 420", wavelength));
    }

    std::vector<Problem> problems;

private:
    const LightSource& source_;
};

void review_torch(Review& review, const Torch& given) {
    review.is_place(to_double(given.centre));
    review.has_length("direction", to_double(given.direction));
    review.is_light("wavelength", given.wavelength);
    review.within("radius", given.radius, -kLongest, kLongest);
    review.within("time", given.time, -kLongest, kLongest);
}

void review_placement(Review& review, const LightSource& source) {
    review.is_place(source.position);
    review.has_length("direction", source.direction);
    review.require("volume", !source.volume.empty(), "is missing; name the volume to fill");
    review.within("distance", source.distance, 0, kLongest);
    review.require("distance", source.distance != 0 || kind_has(source, "direction"),
                   "is missing; this source has no direction, so aim only says what it stands in front of");
    review.within("radius", source.radius, 0, kLongest);
    review.within("half_angle_deg", source.half_angle_deg, 0, 180);
    review.within("time", source.time, -kLongest, kLongest);
}

void review_light(Review& review, const LightSource& source) {
    const std::vector<double>&wavelengths = source.spectrum_wavelengths, &values = source.spectrum_intensities;
    if (source.wavelength != 0) review.is_light("wavelength", source.wavelength);
    if (!wavelengths.empty() || !values.empty()) {
        bool has_area = false;
        for (std::size_t i = 1; i < min(wavelengths.size(), values.size()); ++i) {
            has_area = has_area || (wavelengths[i] != wavelengths[i - 1] && values[i] + values[i - 1] > 0);
        }
        review.require("spectrum", source.wavelength == 0, "cannot go with a wavelength; give one of them");
        review.require("spectrum", wavelengths.size() == values.size(), "needs one value for each wavelength");
        review.require("spectrum", has_area, "holds no light; give two or more wavelengths and a value above 0");
        review.require("spectrum", std::ranges::all_of(values, [](double x) { return x >= 0 && std::isfinite(x); }),
                       "has a negative value");
        review.require("spectrum",
                       std::ranges::is_sorted(wavelengths) || std::ranges::is_sorted(wavelengths, std::greater{}),
                       "has its points out of order");
        if (!wavelengths.empty()) review.is_light("spectrum", min(wavelengths.front(), wavelengths.back()));
    }
    if (source.polarisation) {
        review.has_length("polarisation", *source.polarisation);
        const double across = length(cross(normalize(*source.polarisation), normalize(source.direction)));
        review.require("polarisation", source.kind != beam || !source.aim.empty() || !(across < 1e-6),
                       "lies along the beam; give a direction across it");
    }
    review.require("pulse_width", source.pulse_width > 0 && source.pulse_width <= kLongest,
                   "must be given in ns, and be above 0");
}

void review_particle(Review& review, const LightSource& source) {
    const std::optional<std::string> near = closest_match(source.particle, particle_names());
    review.require("particle", find_particle(source.particle).has_value(),
                   fmt::format("cannot be '{}'; {}choose from {}", source.particle,
                               near ? fmt::format("did you mean '{}'? Otherwise ", *near) : "",
                               fmt::join(particle_names(), ", ")));
    review.require("particle",
                   source.kind != track || find_particle(source.particle).value_or(Particle{1, 1}).charge != 0,
                   "is neutral, and so makes no track; use a deposit");
    review.within("momentum_mev", source.momentum_mev, 1e-6, 1e15);
    review.within("dedx_mev_mm", source.dedx_mev_mm.value_or(0), 0, 1e9);
    review.within("length", source.length, 0, kLongest);
    review.within("energy_mev", source.energy_mev, 0, 1e12);
    review.within("yield_scale", source.yield_scale, 0, 1e9);
}

void review_variation(Review& review, const LightSource& source) {
    const EventVariation& each = source.each_event;
    const auto require = [&](bool holds, const char* text) { review.require("each_event", holds, text); };
    const int places = (each.volume.empty() ? 0 : 1) + (each.box ? 1 : 0) + (each.radius > 0 ? 1 : 0);
    require(places <= 1, "has more than one of volume, box and radius; keep one");
    require(places == 0 || source.kind != volume, "cannot move a source that fills a volume; use kind = \"point\"");
    require(each.direction == EventVariation::Direction::fixed || kind_has(source, "direction"),
            "has a direction, which only a beam, a cone, a disc or a track has");
    const std::vector<double>&energies = each.energies_mev, &weights = each.weights;
    if (energies.empty() && weights.empty()) return;
    require(among(source, {track, deposit}), "has energies, which only a deposit or a track has");
    bool has_area = false;
    for (std::size_t i = 1; i < energies.size() && (weights.empty() || i < weights.size()); ++i)
        has_area = has_area || (energies[i] > energies[i - 1] && (weights.empty() || weights[i] + weights[i - 1] > 0));
    require(has_area && std::ranges::is_sorted(energies) && energies[0] >= 0 &&
                (weights.empty() || (weights.size() == energies.size() && std::ranges::min(weights) >= 0)),
            "needs two or more rising energies in energy_mev, such as [1, 10], and in energy_weights nothing or a "
            "weight for each");
}

}  // namespace

std::string why_unused(const LightSource& source, std::string_view key) {
    if (!kind_has(source, key)) {
        return fmt::format("does not apply to a source of kind '{}'", kSourceKindNames[std::size_t(source.kind)]);
    }
    const bool aimed = !source.aim.empty();
    if (key == "direction" && aimed) return "does not apply with aim, which sets the direction";
    if (key == "distance" && !aimed) return "applies only with aim, which says what it is measured from";
    if (key == "position" && aimed && source.distance > 0)
        return "does not apply with distance, which sets the position";
    if (key == "pulse_width" && source.pulse == LightSource::Pulse::instant) {
        return "applies only with a pulse: gaussian, exponential or flat";
    }
    return "";
}

bool uses(const LightSource& source, std::string_view key) { return why_unused(source, key).empty(); }

std::vector<Problem> validate(const LightSource& source) {
    Review review(source);
    if (source.kind == torch) {
        review_torch(review, source.torch);
    } else {
        review_placement(review, source);
        review_light(review, source);
        review_particle(review, source);
        review_variation(review, source);
    }
    return std::move(review.problems);
}

}  // namespace lucerna
