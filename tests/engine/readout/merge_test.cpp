// Selection and merging, against a plain reference and against Opticks.
#include <random>

#include "readout/derive_kernels.hpp"
#include "run/stored_event.hpp"
#include "tests/support/cell.hpp"

namespace lucerna::test {
namespace {

LUCERNA_BACKEND_SUITE(Merging);

/// As if the hits came from launches that each gave `part` of them.
template <class Hit>
std::vector<Hit> merge(Backend& backend, const std::vector<Hit>& hits, float window, std::size_t part = SIZE_MAX,
                       std::optional<std::size_t> most_bytes = std::nullopt) {
    Algorithms algorithms(backend);
    Grouping grouping(backend, algorithms);
    Merger<Hit> merger(backend, grouping, most_bytes);
    std::vector<HitStamp> times(hits.size());
    std::ranges::transform(hits, times.begin(), [](const Hit& hit) { return HitStamp{hit.time, 0}; });
    const Buffer<Hit> all(backend, std::span(hits));
    const Buffer<HitStamp> stamps(backend, times);
    merger.reset(window);
    merger.add({});
    for (std::size_t first = 0; first < hits.size(); first += min(part, hits.size())) {
        const std::size_t count = min(part, hits.size() - first);
        merger.add({all.span().slice(first, count), stamps.span().slice(first, count)});
    }
    return download(backend, merger.finish().hits);
}

std::vector<Photon> select(Backend& backend, const std::vector<Photon>& photons, HitMask mask) {
    const Buffer<Photon> all(backend, std::span(photons));
    Buffer<std::uint8_t> is_hit(backend, photons.size());
    Buffer<std::uint32_t> chosen(backend, photons.size());
    backend.for_each(photons.size(), MarkHits{all.span(), mask, is_hit.span()});
    chosen.resize(Algorithms(backend).select(is_hit.span(), chosen.span()));
    Buffer<Photon> hits(backend, chosen.size());
    backend.for_each(hits.size() * GatherPhotons::kParts, GatherPhotons{all.span(), chosen.span(), hits.span()});
    return hits.download();
}

LitePhoton lite(float time, std::uint32_t identity = 1, std::uint32_t count = 1) {
    return {count << 16 | identity, time, 0, 0x40};
}

std::vector<std::uint32_t> counts_of(const std::vector<LitePhoton>& hits) {
    std::vector<std::uint32_t> counts(hits.size());
    std::ranges::transform(hits, counts.begin(), &LitePhoton::hit_count);
    return counts;
}

TEST_P(Merging, GoesOnInTheHostsMemoryWhenTheBackendsIsFull) {
    std::mt19937 random(2);
    std::vector<LitePhoton> hits(5000);
    for (LitePhoton& hit : hits) hit = lite(float(random() % 4000) / 8, 1 + random() % 5);
    for (const std::size_t bytes : {0, 3000, 30'000})
        EXPECT_TRUE(same_bytes(merge(backend(), hits, 1, 300, bytes), merged_plainly(hits, 1))) << bytes;
}

TEST_P(Merging, MatchesAPlainMergeHoweverTheHitsAreSplit) {
    std::mt19937 random(1);
    std::vector<Photon> hits(3000);
    std::vector<LitePhoton> lites;
    for (std::uint32_t i = 0; Photon& hit : hits) {
        // Few distinct times, so that ties and the edges of buckets are common.
        const float time = 0.1f * (float(random() % 60) - 10);
        const std::uint32_t identity = std::array{0, 1, 2, 0xffff, 0x10001, 0xffffff}[random() % 6];
        hit = {.time = time, .count_instance = 1 << 16, .index_identity = 0x7f000000 | identity, .index_low = ++i};
        hit.flag_mask = 0x40 | 1U << random() % 16;
        lites.push_back({1 << 16 | (identity & 0xffff), time, i, hit.flag_mask});
    }
    for (const float window : {0.1f, 0.3f, 1.0f, 1000.0f}) {
        for (const std::size_t part : {13, 500, 3000}) {
            EXPECT_TRUE(same_bytes(merge(backend(), hits, window, part), merged_plainly(hits, window))) << window;
            EXPECT_TRUE(same_bytes(merge(backend(), lites, window, part), merged_plainly(lites, window))) << window;
        }
    }
}

TEST_P(Merging, BucketsAreAFixedGridThatIncludesItsLowerEdges) {
    const float under = std::nextafter(2.0f, 0.0f);
    const auto merged = merge<LitePhoton>(
        backend(),
        {lite(2), lite(0.99f), lite(1.01f), lite(under), lite(1), lite(0), lite(-0.0f), lite(-0.01f), lite(5e9f)}, 1);
    EXPECT_EQ(counts_of(merged), (std::vector<std::uint32_t>{1, 3, 3, 1, 1}));
    EXPECT_EQ(merged.at(2).time, 1);
    EXPECT_TRUE(merge<LitePhoton>(backend(), {}, 1).empty());
}

TEST_P(Merging, WhatDoesNotFitItsFieldIsRefused) {
    std::vector<LitePhoton> hits(65535, lite(1));
    EXPECT_EQ(counts_of(merge(backend(), hits, 1, 20'000)), std::vector<std::uint32_t>{65535});
    hits.push_back(lite(1.5f));
    EXPECT_THROW(merge(backend(), hits, 1), InputError);
    EXPECT_THROW(merge(backend(), hits, 1, 20'000), InputError);
    for (const float time : {1e12f, -1e12f, kInfinity, std::nanf("")})
        EXPECT_THROW(merge<LitePhoton>(backend(), {lite(time)}, 1), InputError) << time;
}

TEST_P(Merging, SelectionCopesWithNoneAndAll) {
    const std::vector<Photon> photons{{.flag_mask = 0x44}, {.flag_mask = 0x2004}, {.flag_mask = 0x4004}};
    EXPECT_TRUE(same_bytes(select(backend(), photons, {}), {photons[0], photons[1]}));
    EXPECT_TRUE(same_bytes(select(backend(), photons, {4}), photons));
    EXPECT_TRUE(select(backend(), photons, {0x2040}).empty());
    EXPECT_TRUE(select(backend(), {}, {}).empty());
}

TEST_P(Merging, ReproducesOpticksOwnFolders) {
    const char* shared = std::getenv("LUCERNA_SHARED");
    const auto events = std::filesystem::path(shared != nullptr ? shared : "") / "reference" / "opticks-events";
    if (shared == nullptr || !is_directory(events)) GTEST_SKIP() << "LUCERNA_SHARED does not name the reference data";
    for (const auto& [name, window] : {std::pair("pmt-sphere-lite-merged", 1.0f), {"raindrop-lite-merged", 0.01f}}) {
        const StoredEvent opticks(events / name);
        const auto hits = select(backend(), opticks.open(Array::photon).read<Photon>(), {parse_flags("SD")});
        EXPECT_GT(hits.size(), 100U);
        EXPECT_TRUE(same_bytes(hits, opticks.open(Array::hit).read<Photon>())) << name;
        for (const std::size_t part : {17, 1000})
            EXPECT_TRUE(
                same_bytes(merge(backend(), hits, window, part), opticks.open(Array::hitmerged).read<Photon>()));

        // In a merged lite hit Opticks keeps the position of the lowest index, and Lucerna that of the earliest hit.
        auto ours = merge(backend(), opticks.open(Array::hitlite).read<LitePhoton>(), window);
        const auto theirs = opticks.open(Array::hitlitemerged).read<LitePhoton>();
        for (std::size_t i = 0; i < ours.size(); ++i) {
            if (ours[i].hit_count() > 1) ours[i].angles = theirs.at(i).angles;
        }
        EXPECT_TRUE(same_bytes(ours, theirs)) << name;
    }
}

}  // namespace
}  // namespace lucerna::test
