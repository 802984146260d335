// The response of one sensor to hits that are made here, against closed forms.
#include <numeric>
#include <random>

#include <fmt/ranges.h>

#include "readout/response/model.hpp"
#include "readout/response/responder.hpp"
#include "tests/support/loaded_setup.hpp"

namespace lucerna::test {
namespace {

using Values = std::vector<double>;
/// The times of one event's hits.
using Light = std::function<Values(std::mt19937_64&)>;

Light at_once(std::size_t count, double time = 0) {
    return [=](std::mt19937_64&) { return Values(count, time); };
}

Light poisson_light(double mean) {
    return [=](std::mt19937_64& random) { return Values(std::poisson_distribution<std::size_t>(mean)(random), 0.0); };
}

struct Recorded {
    std::vector<ResponseTotals> events;
    std::vector<PulseRow> pulses;
    std::vector<DigitRow> digits;
    std::vector<float> waveforms;

    template <class Member>
    Values each(Member member) const {
        Values values;
        for (const ResponseTotals& event : events) values.push_back(double(event.*member));
        return values;
    }
};

/// `keys` are those of a [[response]], and `save` names arrays.
Recorded respond(Backend& backend, const std::string& keys, const Light& light, std::uint32_t events,
                 const ArraySet& save = {Array::pulse, Array::digit}) {
    RunSettings settings = parse_setup("geometry = 'test.gdml'\n[[response]]\nsensors = '3'\n" + keys, "test.toml").run;
    settings.save = save;
    std::mt19937_64 random(events);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same light every time
    std::vector<HitStamp> stamps;
    std::vector<EventInput> inputs(events);
    for (std::uint32_t event = 0; event < events; ++event) {
        inputs[event].number = event;
        for (const double time : light(random)) stamps.push_back({time, event});
    }
    const Buffer<Photon> hits(backend,
                              std::vector<Photon>(stamps.size(), {.index_identity = identity_of(SensorId(3))}));
    const Buffer<HitStamp> their_stamps(backend, stamps);

    struct Keeper final : ArraySink {
        std::map<Array, std::vector<std::byte>> bytes;
        void write(Array array, std::span<const std::byte> rows) override {
            bytes[array].insert(bytes[array].end(), rows.begin(), rows.end());
        }
    } keeper;
    std::vector<EventTotals> totals(events);
    Responder responder(backend, *cell(), settings);
    responder.begin_batch();
    responder.add(hits.span(), their_stamps.span());
    responder.finish(inputs, settings, keeper, totals, Progress());
    Recorded recorded{{},
                      rows_from<PulseRow>(keeper.bytes[Array::pulse]),
                      rows_from<DigitRow>(keeper.bytes[Array::digit]),
                      rows_from<float>(keeper.bytes[Array::waveform])};
    for (const EventTotals& event : totals) recorded.events.push_back(event.response);
    return recorded;
}

double mean_of(const Values& values) { return std::reduce(values.begin(), values.end()) / double(values.size()); }

/// Within four of the sample's own errors.
void expect_mean(const Values& values, double expected) {
    ASSERT_GT(values.size(), 500U);
    const double mean = mean_of(values);
    double squares = 0;
    for (const double value : values) squares += square(value - mean);
    EXPECT_NEAR(mean, expected, 4 * std::sqrt(squares) / double(values.size()));
}

void expect_moments(Values values, double mean, double variance) {
    expect_mean(values, mean);
    for (double& value : values) value = square(value - mean);
    expect_mean(values, variance);
}

template <class Predicate>
void expect_share(const Values& values, double expected, const Predicate& predicate) {
    const auto count = double(values.size());
    EXPECT_NEAR(double(std::ranges::count_if(values, predicate)) / count, expected,
                4 * std::sqrt(expected * (1 - expected) / count));
}

Values rounded(Values values) {
    for (double& value : values) value = std::round(value);
    return values;
}

constexpr const char* kFreshCells = "kind = 'sipm'\ncells = 1e9\ncell_by_position = false\ncrosstalk_anywhere = true\n";
constexpr const char* kNoThreshold = "threshold = 0\n";

LUCERNA_BACKEND_SUITE(Response);

TEST_P(Response, ChargeOfPoissonLightHasTheExcessNoiseOfOnePulse) {
    // Of a peak at 1 and an exponential from 0.1, before both are scaled to a mean of 1.
    const double mean = 0.7 + 0.3 * (0.1 + 0.5), second = 0.7 * (1 + square(0.2)) + 0.3 * (square(0.6) + square(0.5));
    const Recorded found = respond(
        backend(),
        kNoThreshold +
            std::string(
                "charge = { width = 0.2, exponential_share = 0.3, exponential_start = 0.1, exponential_mean = 0.5 }"),
        poisson_light(4), 40'000);
    expect_moments(found.each(&ResponseTotals::charge), 4, 4 * second / square(mean));
}

TEST_P(Response, ChargeFollowsALabsTable) {
    // A triangle from 0 to 3, with its peak at 3: the mean is 2 before scaling, and the variance 1/2.
    const Recorded found =
        respond(backend(), kNoThreshold + std::string("charge = { at = [0, 3], value = [0, 7] }"), at_once(1), 40'000);
    expect_moments(found.each(&ResponseTotals::charge), 1, 0.125);
}

TEST_P(Response, CrosstalkFromOneCellIsBorel) {
    const Values cells = respond(backend(), kFreshCells + std::string("crosstalk = 0.2"), at_once(1), 40'000)
                             .each(&ResponseTotals::pulses);
    for (const auto& [count, chance] : {std::pair{1, 0.8187}, {2, 0.1341}, {3, 0.0329}})
        expect_share(cells, chance, [wanted = count](double found) { return found == wanted; });
    expect_moments(cells, 1 / 0.8, 0.2 / std::pow(0.8, 3));
}

TEST_P(Response, CrosstalkOfPoissonLightIsGeneralisedPoisson) {
    const Values cells = respond(backend(), kFreshCells + std::string("crosstalk = 0.3"), poisson_light(2), 40'000)
                             .each(&ResponseTotals::pulses);
    for (int k = 0; k < 6; ++k)
        expect_share(cells, 2 * std::pow(2 + 0.3 * k, k - 1) * std::exp(-2 - 0.3 * k) / std::tgamma(k + 1),
                     [=](double found) { return found == k; });
    expect_moments(cells, 2 / 0.7, 2 / std::pow(0.7, 3));
}

TEST_P(Response, CellsSaturate) {
    const std::string keys = "kind = 'sipm'\ncells = 100\ncell_by_position = false\n";
    expect_moments(rounded(respond(backend(), keys, at_once(150), 4000).each(&ResponseTotals::charge)), 77.855, 9.867);
    const double chance = 1 - std::exp(-1.5);
    expect_moments(rounded(respond(backend(), keys, poisson_light(150), 4000).each(&ResponseTotals::charge)),
                   100 * chance, 100 * chance * (1 - chance));
}

TEST_P(Response, ACellRecovers) {
    const std::string keys = "kind = 'sipm'\ncells = 1\nrecovery = 30\nrecovery_lowers_efficiency = false\n";
    // A steady rate of 0.02 a ns.
    Values charges;
    for (const PulseRow& pulse :
         respond(backend(), keys + "dark_rate_khz = 2e4\nwindow_start = 0\nwindow = 1e4", at_once(0), 200).pulses) {
        if (pulse.time > 0) charges.push_back(pulse.charge);
    }
    expect_mean(charges, 1 / (1 + 0.02 * 30));

    const Recorded after =
        respond(backend(), keys + "afterpulses = 0.05\nafterpulse_delay.tail = 15", at_once(1), 100'000);
    charges.clear();
    for (std::size_t row = 0; const ResponseTotals& event : after.events) {
        if (event.pulses == 2) charges.push_back(after.pulses[row + 1].charge);
        row += event.pulses;
    }
    // A weak afterpulse makes fewer of its own, so it is a little likelier to be alone.
    double sum = 0, weights = 0;
    for (int i = 0; i < 1000; ++i) {
        const double recovered = 1 - std::pow((i + 0.5) / 1000, 15.0 / 30), alone = std::exp(-0.05 * recovered);
        sum += alone * recovered;
        weights += alone;
    }
    EXPECT_NEAR(sum / weights, 15.0 / (15 + 30), 0.004);
    expect_mean(charges, sum / weights);
}

TEST_P(Response, AfterpulsesOfATubeAreAGeometricSeries) {
    expect_mean(respond(backend(), "afterpulses = 0.3\nafterpulse_delay.tail = 20", at_once(1), 40'000)
                    .each(&ResponseTotals::pulses),
                1 + 0.3 / 0.7);
}

TEST_P(Response, EarlyAndLatePulsesReplaceTheMainOne) {
    const Recorded found = respond(
        backend(), "early_share = 0.1\nearly_time = -30\nlate_share = 0.2\nlate_delay.centre = 60\ntransit.centre = 50",
        at_once(1), 20'000);
    ASSERT_EQ(found.pulses.size(), 20'000U);
    Values times;
    for (const PulseRow& pulse : found.pulses) times.push_back(pulse.time);
    for (const auto& [time, chance] : {std::pair{20, 0.1}, {50, 0.7}, {110, 0.2}})
        expect_share(times, chance, [wanted = time](double at) { return at == wanted; });
}

TEST_P(Response, DarkCountsArePoissonAndLoseToDeadTime) {
    const std::string keys = "dark_rate_khz = 1000\nwindow_start = 0\n";
    const Recorded found = respond(backend(), keys + "window = 5000", at_once(0), 10'000);
    Values counts;
    for (std::size_t row = 0; const ResponseTotals& event : found.events) {
        const auto own = std::span(found.pulses).subspan(std::exchange(row, row + event.pulses), event.pulses);
        counts.push_back(double(std::ranges::count_if(own, [](const PulseRow& pulse) { return pulse.time >= 0; })));
    }
    expect_moments(counts, 5, 5);
    // It is dead for the gate and then for the dead time.
    expect_mean(respond(backend(), keys + "window = 1e6\ngate = 100\ndead_time = 400", at_once(0), 600)
                    .each(&ResponseTotals::digits),
                1000 / (1 + 0.5));
}

TEST_P(Response, TheFirstOfSeveralTimes) {
    const auto first = [](const std::string& keys, const Light& light) {
        return respond(backend(), keys, light, 30'000).each(&ResponseTotals::first_time);
    };
    expect_moments(first("transit.tail = 8", at_once(4)), 2, 4);
    expect_moments(first("transit.sigma = 1", at_once(2)), -0.5642, square(0.8256));
    expect_moments(first("transit.sigma = 1", at_once(10)), -1.5388, square(0.5868));
    Values times = first("transit.tail = 8", poisson_light(1.5));
    std::erase(times, HUGE_VAL);
    for (const double limit : {1.0, 4.0, 12.0})
        expect_share(times, std::expm1(-1.5 * -std::expm1(-limit / 8)) / std::expm1(-1.5),
                     [=](double time) { return time < limit; });
}

/// A Gaussian pulse of deviation 4 ns that peaks 30 ns after its hit, in an ADC with fine steps.
std::string gaussian_pulse(const char* digitiser) {
    Values at, value;
    for (int i = 0; i <= 1200; ++i) {
        at.push_back(i / 20.0);
        value.push_back(std::exp(-square((at.back() - 30) / 4) / 2));
    }
    return fmt::format(
        "digitiser = '{}'\nbits = 22\nsample_time = 0.2\nwindow_start = 0\nwindow = 80\ngate = 60\nshape = {{ form = "
        "'table', at = [{}], value = [{}] }}\n",
        digitiser, fmt::join(at, ","), fmt::join(value, ","));
}
/// Of one photoelectron in mV: 80.1 mV ns, at the usual gain and load.
constexpr double kGaussianHeight = 80.109 / (4 * 2.5066283);

TEST_P(Response, AThresholdWalksAndAConstantFractionDoesNot) {
    for (const std::size_t count : {1, 3, 20}) {
        const auto time = [&](const char* digitiser) {
            return respond(backend(), gaussian_pulse(digitiser), at_once(count, 0.07), 1).digits.at(0).time - 0.07;
        };
        EXPECT_NEAR(time("threshold"), 30 - 4 * std::sqrt(2 * std::log(double(count) * kGaussianHeight / 2.5)), 0.005);
        EXPECT_NEAR(time("constant_fraction"), 30 - 4 * std::sqrt(2 * std::log(1 / 0.4)), 0.005);
    }
}

TEST_P(Response, JitterIsNoiseOverSlope) {
    // The crossing is put on a sample, one deviation before the peak, where the pulse is straight.
    const double level = 10 * kGaussianHeight * std::exp(-0.5), jitter = 0.02 / (level / 4);
    const Values times =
        respond(backend(), gaussian_pulse("threshold") + fmt::format("noise_mv = 0.02\nthreshold_mv = {}", level),
                at_once(10), 2000, {})
            .each(&ResponseTotals::first_time);
    Values squares;
    for (const double time : times) squares.push_back(square(time - 26));
    expect_mean(squares, square(jitter));
}

TEST_P(Response, TwoExponentialsPeakWhereTheyShould) {
    const Recorded found = respond(
        backend(),
        "shape = { rise = 2, fall = 9 }\nbits = 24\nrange_mv = 200\nsample_time = 0.01\nwindow_start = 0\nwindow = 20",
        at_once(5), 1, {Array::waveform});
    const auto samples = std::span(found.waveforms).subspan(kWaveformHead);
    EXPECT_NEAR(0.01 * double(std::ranges::max_element(samples) - samples.begin()), 2 * 9 * std::log(9 / 2.0) / (9 - 2),
                0.011);
}

TEST_P(Response, NoiseAndRoundingAddUp) {
    // A step of the ADC is 1 mV.
    const std::string keys =
        "digitiser = 'threshold'\nbits = 11\nrange_mv = 2048\nnoise_mv = 1.2\nsample_time = 1\nwindow_start = "
        "0\nwindow = 199\n";
    const double variance = square(1.2) + 1.0 / 12;
    const Recorded empty =
        respond(backend(), keys + "keep_empty = true\nthreshold_mv = 50", at_once(0), 500, {Array::waveform});
    Values samples;
    for (std::size_t i = 0; i < empty.waveforms.size(); ++i) {
        if (i % (kWaveformHead + 200) >= kWaveformHead) samples.push_back(empty.waveforms[i]);
    }
    expect_moments(samples, 100, variance);

    // A gate of 60 samples, less a baseline from 30.
    Values charges =
        respond(
            backend(),
            keys +
                "threshold_mv = 50\ngate_lead = 10\ngate = 50\nbaseline_samples = 30\nshape = { form = 'log_normal' }",
            at_once(20, 100), 8000, {})
            .each(&ResponseTotals::charge);
    for (double& charge : charges) charge *= 80.109;
    expect_moments(charges, 20 * 80.109, variance * (60 + 60.0 * 60 / 30));
}

TEST_P(Response, TheConverterClips) {
    const Recorded found = respond(backend(), "bits = 8\nrange_mv = 256", at_once(500), 1, {Array::waveform});
    EXPECT_EQ(std::ranges::max(std::span(found.waveforms).subspan(kWaveformHead)), 255);
}

TEST_P(Response, WhatCannotEndOrFitIsRefusedByItsKey) {
    const auto refuses = [](const char* keys, const char* key) {
        return is_refused([&] { respond(backend(), keys, at_once(1), 1); }, key);
    };
    EXPECT_TRUE(refuses("kind = 'sipm'\ncrosstalk = 0.7\nafterpulses = 0.3", "crosstalk"));
    EXPECT_TRUE(refuses("afterpulses = 1", "afterpulses"));
    EXPECT_TRUE(refuses("dark_rate_khz = 1e9\nwindow = 1e9", "dark_rate_khz"));
}

}  // namespace
}  // namespace lucerna::test
