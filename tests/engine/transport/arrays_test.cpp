// Each array against a derivation from another, or from the detector's known shape.
#include <numbers>
#include <set>

#include "tests/support/cell.hpp"

namespace lucerna::test {
namespace {

using enum Array;

constexpr std::uint32_t kPoints = 12, kPhotons = 3000;
constexpr std::uint32_t kSD = 0x40, kMI = 0x8000;

class Arrays : public OnBackend {
protected:
    void SetUp() override {
        for (std::size_t i = 0; i < kArrayCount; ++i) {
            if (!kResponseArrays.has(Array(i))) settings.save.add(Array(i));
        }
        settings.save.remove(simtrace);
        EventRunner runner(backend(), scene);
        event = run_event(runner, input, settings);
        photons = event.rows<Photon>(photon);
        points = event.rows<Photon>(record);
        ASSERT_EQ(photons.size(), kPhotons);
        ASSERT_EQ(points.size(), kPhotons * kPoints);
    }

    /// The points of a photon's record that are in use.
    std::span<const Photon> track(std::size_t i) const {
        const auto all = std::span(points).subspan(i * kPoints, kPoints);
        return all.first(std::ranges::find(all, 0U, &Photon::flag_mask) - all.begin());
    }

    template <class Row>
    std::vector<Row> detected_among(Array array) const {
        std::vector<Row> rows = event.rows<Row>(array);
        std::erase_if(rows, [](const Row& row) { return (row.flag_mask & kSD) == 0; });
        return rows;
    }

    std::shared_ptr<const Scene> scene = cell();
    EventInput input = flash({1000, 0, 1999, 1});
    RunSettings settings{
        .seed = 5, .max_bounce = 40, .max_record = kPoints, .max_slot = 700, .merge_window = 0.125, .details = true};
    Event event;
    std::vector<Photon> photons, points;
};
INSTANTIATE_TEST_SUITE_P(On, Arrays, testing::ValuesIn(backend_names()), [](const auto& named) { return named.param; });

/// A vector in the frame of the sensor with this identity, by hand from the file's rotations.
Vec3 rotated(std::uint32_t identity, Vec3 v) {
    return identity == 8 ? Vec3{v.z, v.y, -v.x} : identity == 12 ? Vec3{v.x, -v.z, v.y} : v;
}

Vec3 centre_of(std::uint32_t identity) {
    return identity == 4    ? Vec3{0, 0, 100}
           : identity == 8  ? Vec3{100, 0, 0}
           : identity == 12 ? Vec3{0, -100, 0}
                            : Vec3{};
}

TEST_P(Arrays, GenstepsSeedsAndBirths) {
    EXPECT_TRUE(same_bytes(event.rows<Genstep>(genstep), input.gensteps));
    const auto seeds = event.rows<std::int32_t>(seed);
    const auto born = event.rows<Photon>(inphoton);
    for (std::uint32_t i = 0; i < kPhotons; ++i) {
        const int row = i < 1000 ? 0 : i < 2999 ? 2 : 3;
        ASSERT_EQ(seeds.at(i), row);
        ASSERT_EQ(born.at(i).wavelength, 420 + 20 * row);
        ASSERT_NEAR(born[i].time, 0.3 * row, 1e-6);
        ASSERT_LT(length(born[i].position - track(i)[0].position), 1e-6);
        ASSERT_EQ(track(i)[0].flag_mask, 4U);
        ASSERT_EQ(track(i)[0].count_instance, 0U);
        ASSERT_EQ(photons[i].index(), i);
    }
}

TEST_P(Arrays, ARecordIsAFlightThatEndsAsThePhoton) {
    for (std::size_t i = 0; i < kPhotons; ++i) {
        const auto path = track(i);
        for (std::size_t k = 1; k < path.size(); ++k) {
            const Vec3 step = path[k].position - path[k - 1].position;
            const double index = max_abs(path[k].position - 0.5f * step) < 150 ? 1.25 : 1;
            ASSERT_LT(length(step - length(step) * path[k - 1].direction), 1e-3) << i;
            ASSERT_NEAR(path[k].time - path[k - 1].time, length(step) * index / 299.792458, 1e-5) << i;
            ASSERT_EQ(path[k].flag_mask, path[k - 1].flag_mask | bit(path[k].flag()));
            ASSERT_NEAR(dot(path[k].direction, path[k].polarisation), 0, 1e-4);
        }
        if (path.size() == kPoints) continue;
        ASSERT_TRUE(same_bytes<Photon>({path.back()}, {photons[i]})) << i;
        if (photons[i].flag() == Flag::miss) {
            ASSERT_NEAR(max_abs(photons[i].position), 200, 1e-3);
        }
    }
}

TEST_P(Arrays, SeqAndItsCountsFollowTheRecord) {
    const auto words = event.rows<std::uint64_t>(seq);
    const auto lengths = event.rows<std::int32_t>(seqnib);
    std::vector<std::int32_t> table(33);
    for (std::size_t i = 0; i < kPhotons; ++i) {
        std::uint64_t history = 0, boundaries = 0;
        int count = 0;
        for (const Photon& point : track(i)) {
            if (point.flag() == Flag::miss) break;
            history |= std::uint64_t(std::log2(bit(point.flag())) + 1) << 4 * count;
            boundaries |= std::uint64_t(point.boundary_flag >> 16 & 15) << 4 * count++;
        }
        constexpr std::uint64_t kRecorded = (std::uint64_t{1} << 4 * kPoints) - 1;
        ASSERT_EQ(words.at(4 * i) & kRecorded, history) << i;
        ASSERT_EQ(words.at(4 * i + 2) & kRecorded, boundaries) << i;
        ASSERT_EQ(min<int>(lengths.at(i), kPoints), count);
        ++table.at(lengths[i]);
    }
    EXPECT_EQ(event.rows<std::int32_t>(seqnib_table), table);
    EXPECT_GT(std::ranges::count(words, 0x73U), 100);  // TO SD
}

TEST_P(Arrays, HitsAreTheDetectedPhotonsInOrder) {
    const auto hits = event.rows<Photon>(hit);
    EXPECT_GT(hits.size(), 300U);
    EXPECT_TRUE(same_bytes(hits, detected_among<Photon>(photon)));
    EXPECT_TRUE(same_bytes(event.rows<Photon>(hitlocal), detected_among<Photon>(photonlocal)));
    EXPECT_TRUE(same_bytes(event.rows<LitePhoton>(hitlite), detected_among<LitePhoton>(photonlite)));
    EXPECT_TRUE(same_bytes(event.rows<Photon>(hitmerged), merged_plainly(hits, 0.125f)));
    EXPECT_TRUE(
        same_bytes(event.rows<LitePhoton>(hitlitemerged), merged_plainly(event.rows<LitePhoton>(hitlite), 0.125f)));
    for (const Photon& one : hits) {
        ASSERT_EQ(one.boundary_flag >> 31, 1U);
        ASSERT_EQ(one.hit_count(), 1U);
        ASSERT_EQ(scene->boundary_names().at(one.boundary_flag >> 16 & 0x7fff).substr(0, 6), "Water/");
        ASSERT_EQ(scene->sensors().list().at((one.count_instance & 0xffff) - 1).id + 1, one.identity());
    }
}

TEST_P(Arrays, LocalAndLitePhotonsAreInTheirSensorsFrames) {
    const auto locals = event.rows<Photon>(photonlocal);
    const auto lites = event.rows<LitePhoton>(photonlite);
    std::set<std::uint32_t> identities;
    for (std::size_t i = 0; i < kPhotons; ++i) {
        const Photon &world = photons[i], &local = locals.at(i);
        const std::uint32_t identity = world.identity();
        identities.insert(identity);
        const Vec3 at = rotated(identity, world.position - centre_of(identity));
        ASSERT_LT(length(local.position - at), 1e-4) << identity;
        ASSERT_LT(length(local.direction - rotated(identity, world.direction)), 1e-6);
        ASSERT_LT(length(local.polarisation - rotated(identity, world.polarisation)), 1e-6);
        if (identity != 0) {
            ASSERT_NEAR(max_abs(Vec3{at.x / 60, at.y / 50, at.z / 10}), 1, 1e-5);
        }

        const LitePhoton& lite = lites.at(i);
        ASSERT_EQ(lite.count_identity, 0x10000 + identity);
        ASSERT_EQ(lite.time, world.time);
        ASSERT_EQ(lite.flag_mask, world.flag_mask);
        ASSERT_NEAR(lite.angles >> 16, 65535 * max<double>(at.z / length(at), 0), 0.7);
        ASSERT_NEAR(lite.angles & 0xffff, 65535 * (std::atan2(at.y, at.x) / std::numbers::pi + 1) / 2, 0.7);
    }
    EXPECT_EQ(identities, (std::set<std::uint32_t>{0, 4, 8, 12}));
}

TEST_P(Arrays, RecDecodesToTheRecordByItsDomain) {
    const auto scales = event.rows<float>(domain);
    const auto sizes = event.rows<std::uint32_t>(domain);
    ASSERT_EQ(scales.size(), 32U);
    EXPECT_EQ(scales[4], 200);
    EXPECT_EQ(sizes[16 + 2], 40U);
    EXPECT_EQ(sizes[16 + 10], kPhotons);
    EXPECT_EQ(sizes[16 + 11], event.result.tallies.hits);
    const auto packed = event.rows<PackedPoint>(rec);
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Photon& p = points[i];
        const float values[] = {p.position.x,     p.position.y,     p.position.z,     p.time,
                                p.polarisation.x, p.polarisation.y, p.polarisation.z, p.wavelength};
        for (int k = 0; k < 8; ++k) {
            const int stored = k < 4 ? packed.at(i).position_time[k] : packed[i].polarisation_wavelength[k - 4];
            const int centre = k < 4 ? k : k + 4;
            const double scaled = clamp<double>((values[k] - scales[centre]) / scales[centre + 4], -1, 1);
            ASSERT_NEAR(stored, p.flag_mask == 0 ? 0 : scaled * (k < 4 ? 32767 : 127), 0.51) << i << " " << k;
        }
    }
}

TEST_P(Arrays, PrdHoldsTheStepFromEachPoint) {
    const auto steps = event.rows<Intersection>(prd);
    int on_the_tank = 0;
    for (std::size_t i = 0; i < kPhotons; ++i) {
        const auto path = track(i);
        for (std::size_t k = 0; k + 1 < path.size(); ++k) {
            const Intersection& step = steps.at(i * kPoints + k);
            const Photon& end = path[k + 1];
            ASSERT_NEAR(step.distance, length(end.position - path[k].position), 1e-3);
            ASSERT_EQ(step.instance_identity & 0xffff, end.identity());
            ASSERT_EQ(step.primitive_boundary & 0xffff, end.boundary_flag >> 16 & 0x7fff);
            if (end.flag() != Flag::transmit && end.flag() != Flag::boundary_reflect) continue;
            ++on_the_tank;
            ASSERT_NEAR(dot(step.normal, end.position), 150, 1e-3);
            ASSERT_EQ(end.boundary_flag >> 31, dot(step.normal, path[k].direction) < 0 ? 1U : 0U);
        }
        if (path.size() < kPoints) {
            ASSERT_EQ(steps[i * kPoints + path.size() - 1].distance, 0);
        }
    }
    EXPECT_GT(on_the_tank, 1000);
}

TEST_P(Arrays, TagAndFlatHoldTheDrawsThatSetEachDistance) {
    const auto labels = event.rows<DrawLabels>(tag);
    const auto draws = event.rows<Draws>(flat);
    int in_the_bulk = 0;
    for (std::size_t i = 0; i < kPhotons; ++i) {
        const auto path = track(i);
        std::size_t step = 0;
        for (std::uint32_t k = 0; k < DrawLabels::kCapacity; ++k) {
            const float value = draws.at(i).values[k];
            ASSERT_EQ(labels.at(i)[k] != 0, value > 0 && value < 1);
            if (labels[i][k] != 4 || ++step >= path.size()) continue;
            if (path[step].flag() != Flag::scatter && path[step].flag() != Flag::bulk_absorb) continue;
            ++in_the_bulk;
            ASSERT_NEAR(length(path[step].position - path[step - 1].position), -225 * std::log(value), 2e-3);
        }
    }
    EXPECT_GT(in_the_bulk, 1000);
}

TEST_P(Arrays, TalliesAreThoseOfThePhotons) {
    const Tallies& tallies = event.result.tallies;
    FateCounts fates{};
    std::vector<std::uint64_t> counts(3), times(kTimeBins), wavelengths(kWavelengthBins);
    std::vector<double> firsts(3, HUGE_VAL);
    for (const Photon& one : photons) {
        const std::uint32_t last = bit(one.flag());
        ++fates[last == kSD ? 0 : last == 0x80 ? 1 : last == 8 ? 2 : last == kMI ? 3 : 4];
        if (last != kSD) continue;
        const std::size_t row = one.identity() / 4 - 1;
        ++counts.at(row);
        firsts[row] = min<double>(firsts[row], one.time);
        const double octave = std::floor(std::log2(one.time));
        ++times.at(std::size_t(64 * (octave + 10) + 64 * (one.time / std::exp2(octave) - 1)));
        ++wavelengths.at(std::size_t(one.wavelength));
    }
    EXPECT_EQ(tallies.fates, fates);
    EXPECT_EQ(tallies.sensor_hits, counts);
    EXPECT_EQ(tallies.first_times, firsts);
    EXPECT_EQ(tallies.details.hit_times, times);
    EXPECT_EQ(tallies.details.hit_wavelengths, wavelengths);

    // The volumes are Tile, Tank and World.
    EXPECT_EQ(tallies.details.by_volume.at(0), (FateCounts{fates[0], fates[1]}));
    EXPECT_EQ(tallies.details.by_volume.at(1), (FateCounts{0, 0, fates[2], 0, fates[4]}));
    EXPECT_EQ(tallies.details.by_volume.at(2), (FateCounts{0, 0, 0, fates[3]}));
    EXPECT_EQ(tallies.details.by_surface.at(0), (FateCounts{fates[0], fates[1]}));
}

TEST_P(Arrays, TheHistoryTableCountsEachShortHistory) {
    std::map<std::string, std::uint64_t> expected, tallied;
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < kPhotons; ++i) {
        std::string label;
        for (const Photon& point : track(i)) label += (label.empty() ? "" : " ") + flag_names(bit(point.flag()));
        if (track(i).size() < kPoints) ++expected[label];
    }
    for (const auto& [history, count] : event.result.tallies.details.histories) {
        total += count;
        if (history.label().size() < 3 * kPoints - 1) tallied[history.label()] = count;
    }
    EXPECT_EQ(tallied, expected);
    EXPECT_EQ(total, kPhotons);
}

}  // namespace
}  // namespace lucerna::test
