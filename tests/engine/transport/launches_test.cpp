// An event does not depend on how it is run, whatever its size and whatever the memory.
#include <thread>

#include "core/error.hpp"
#include "tests/support/cell.hpp"

namespace lucerna::test {
namespace {

using enum Array;

LUCERNA_BACKEND_SUITE(Launches);

RunSettings everything() {
    RunSettings settings{.seed = 9, .max_record = 6, .merge_window = 0.25, .details = true};
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        if (!kResponseArrays.has(Array(i))) settings.save.add(Array(i));
    }
    settings.save.remove(simtrace);
    return settings;
}

void expect_same(const Event& a, const Event& b) {
    for (const Array array : everything().save.list())
        EXPECT_TRUE(a.rows<std::byte>(array) == b.rows<std::byte>(array)) << name_of(array);
    EXPECT_TRUE(a.result.tallies == b.result.tallies);
}

std::size_t held_by(const EventRunner& runner) {
    std::size_t bytes = 0;
    for (const BufferUse& use : runner.memory()) bytes += use.bytes;
    return bytes;
}

/// A backend with little memory. Unless it is `frank`, it does not admit that until an allocation fails.
class Cramped final : public Backend {
public:
    Cramped(Backend& real, std::size_t budget, bool frank) : real_(real), left_(budget), frank_(frank) {}

    bool is_cuda() const override { return real_.is_cuda(); }
    std::string device() const override { return real_.device(); }
    int workers() const override { return real_.workers(); }
    std::unique_ptr<Backend> sibling() const override { return real_.sibling(); }
    void* allocate(std::size_t bytes, Memory memory) override {
        if (bytes > left_) throw OutOfMemory("no room for {} bytes", bytes);
        left_ -= bytes;
        return sizes_.emplace(real_.allocate(bytes, memory), bytes).first->first;
    }
    void release(void* data, Memory memory) noexcept override {
        left_ += sizes_.extract(data).mapped();
        real_.release(data, memory);
    }
    std::size_t free_bytes() const override { return frank_ ? left_ : real_.free_bytes(); }
    void copy(void* to, const void* from, std::size_t bytes) override { real_.copy(to, from, bytes); }
    void fill(void* to, int byte, std::size_t bytes) override { real_.fill(to, byte, bytes); }
    void finish() override { real_.finish(); }
    void for_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) override {
        real_.for_ranges(count, work);
    }
    CUstream_st* stream() const override { return real_.stream(); }

    void set_free(std::size_t bytes) { left_ = bytes; }

private:
    Backend& real_;
    std::size_t left_;
    bool frank_;
    std::map<void*, std::size_t> sizes_;
};

TEST_P(Launches, AnyLaunchSizeGivesTheSameBytes) {
    EventRunner runner(backend(), cell());
    const EventInput input = flash({40, 0, 0, 350, 1, 9});
    RunSettings settings = everything();
    const Event whole = run_event(runner, input, settings);
    EXPECT_EQ(whole.result.launches, 1U);
    EXPECT_EQ(whole.bytes.size(), everything().save.list().size());
    for (const std::uint64_t slots : {1, 7, 40, 399, 400, 401}) {
        settings.max_slot = slots;
        const Event split = run_event(runner, input, settings);
        EXPECT_EQ(split.result.launches, (400 + slots - 1) / slots);
        expect_same(whole, split);
    }
}

TEST(Threads, AnyNumberGivesTheSameBytes) {
    const auto run_with = [](int threads) {
        const auto backend = make_cpu_backend(threads);
        EventRunner runner(*backend, cell());
        return run_event(runner, flash({6000}), everything());
    };
    const Event alone = run_with(1);
    for (const int threads : {2, 5}) expect_same(alone, run_with(threads));
}

TEST_P(Launches, AnArrayDoesNotDependOnTheOthersSaved) {
    const auto scene = cell();
    const EventInput input = flash({300, 700});
    EventRunner runner(backend(), scene);
    const Event all = run_event(runner, input, everything());
    Tallies plain = all.result.tallies;
    plain.details = {};
    for (const Array array : everything().save.list()) {
        if (array == domain) continue;  // it lists what was saved
        RunSettings settings = everything();
        settings.save = {array};
        settings.details = false;
        EventRunner fresh(backend(), scene);
        const Event one = run_event(fresh, input, settings);
        EXPECT_TRUE(one.bytes.at(array) == all.bytes.at(array)) << name_of(array);
        EXPECT_EQ(one.bytes.size(), array == rec ? 2U : 1U) << name_of(array);
        EXPECT_TRUE(one.result.tallies == plain) << name_of(array);
    }
}

TEST_P(Launches, ArraysThatAreOffTakeNoMemory) {
    EventRunner runner(backend(), cell());
    const Event event = run_event(runner, flash({1000}), {.save = {}});
    EXPECT_GT(event.result.tallies.hits, 0U);
    for (const BufferUse& use : runner.memory()) EXPECT_THROW(parse_array(use.name), InputError) << use.name;
}

TEST_P(Launches, AMaskNeedsAllItsBitsInEveryHitArray) {
    EventRunner runner(backend(), cell());
    RunSettings settings = everything();
    for (const char* mask : {"SD,SC", "AB", "MI,BR", "CK"}) {
        settings.hit_mask = {parse_flags(mask)};
        const Event event = run_event(runner, flash({2000}), settings);
        std::vector<Photon> chosen = event.rows<Photon>(photon);
        std::erase_if(chosen, [&](const Photon& one) { return (~one.flag_mask & settings.hit_mask.bits) != 0; });
        EXPECT_EQ(chosen.empty(), mask == std::string_view("CK"));
        EXPECT_EQ(event.result.tallies.hits, chosen.size());
        EXPECT_TRUE(same_bytes(event.rows<Photon>(hit), chosen)) << mask;
        EXPECT_TRUE(same_bytes(event.rows<Photon>(hitmerged), merged_plainly(chosen, 0.25f))) << mask;
        EXPECT_EQ(event.rows<LitePhoton>(hitlite).size(), chosen.size());
        EXPECT_EQ(event.rows<LitePhoton>(hitlitemerged).size(), event.rows<Photon>(hitmerged).size());
    }
}

TEST_P(Launches, WithNoWindowMergingOnlySelects) {
    EventRunner runner(backend(), cell());
    const Event event =
        run_event(runner, flash({500}), {.max_slot = 99, .save = {hit, hitmerged, hitlite, hitlitemerged}});
    EXPECT_TRUE(event.bytes.at(hitmerged) == event.bytes.at(hit));
    EXPECT_TRUE(event.bytes.at(hitlitemerged) == event.bytes.at(hitlite));
}

TEST_P(Launches, AnEmptyEventKeepsNothingOfTheOneBefore) {
    EventRunner runner(backend(), cell());
    run_event(runner, flash({500}), everything());
    for (const EventInput& input : {flash({}), flash({0, 0})}) {
        const Event event = run_event(runner, input, everything());
        EXPECT_EQ(event.result.tallies.photons, 0U);
        EXPECT_EQ(event.result.tallies.sensor_hits, std::vector<std::uint64_t>(3));
        EXPECT_EQ(event.rows<std::int32_t>(seqnib_table), std::vector<std::int32_t>(33));
        for (const auto& [array, bytes] : event.bytes)
            EXPECT_TRUE((ArraySet{genstep, domain, seqnib_table}.has(array))) << name_of(array);
    }
}

TEST_P(Launches, AnIdTooLargeForItsFieldIsRefused) {
    EventRunner fits(backend(), cell(65534)), too_large(backend(), cell(70000));
    const auto lites = run_event(fits, flash({500}), {.save = {hitlite}}).rows<LitePhoton>(hitlite);
    EXPECT_EQ(std::ranges::max(lites, {}, &LitePhoton::identity).identity(), 65535U);
    for (const Array array : {photonlite, hitlite, hitlitemerged, prd})
        EXPECT_THROW(run_event(too_large, flash({1}), {.save = {array}}), InputError) << name_of(array);
    const Event full = run_event(too_large, flash({500}), {.merge_window = 1, .save = {hit, hitmerged}});
    EXPECT_EQ(full.rows<Photon>(hitmerged).back().identity(), 70001U);
    EXPECT_TRUE(same_bytes(full.rows<Photon>(hitmerged), merged_plainly(full.rows<Photon>(hit), 1)));
}

TEST_P(Launches, IndicesGoBeyond32Bits) {
    constexpr std::uint64_t kWrap = std::uint64_t{1} << 32;
    EventRunner runner(backend(), cell());
    const EventInput input = flash({3 * kWrap, 100});
    Progress progress;
    const auto replay = [&](const Batch& batch) {
        const LaunchOutput output = runner.replay(input, {.save = {photon, seed}}, batch, progress);
        return std::pair(download(backend(), output.rows<const Photon>(photon)),
                         download(backend(), output.rows<const std::uint32_t>(seed)));
    };
    const auto [across, seeds] = replay({3 * kWrap - 50, 1, 100});
    const auto low = replay({0, 1, 50}).first, strided = replay({7, kWrap, 4}).first;
    for (std::size_t i = 0; i < 100; ++i) {
        EXPECT_EQ(across.at(i).index(), 3 * kWrap - 50 + i);
        EXPECT_EQ(seeds.at(i), input.gensteps.size() - (i < 50 ? 2 : 1));
        EXPECT_EQ(across[i].wavelength, i < 50 ? 420 : 440);
        if (i >= 50) {
            EXPECT_NE(across[i].direction.x, low.at(i - 50).direction.x);
        }
    }
    EXPECT_TRUE(same_bytes<Photon>({strided.at(0), strided.at(3)}, {low[7], across[57]}));
}

TEST_P(Launches, EachEventIsRepeatableAloneAndMemoryStaysFlat) {
    const auto scene = cell();
    EventRunner runner(backend(), scene);
    const RunSettings settings{.seed = 3, .max_slot = 150, .merge_window = 0.25, .save = {hit, hitlitemerged, seq}};
    EventInput input = flash({200});
    std::size_t early = 0;
    Event last, before;
    for (input.number = 0; input.number < 1000; ++input.number) {
        before = std::exchange(last, run_event(runner, input, settings));
        if (input.number == 100) early = held_by(runner);
    }
    EXPECT_LT(held_by(runner), early + early / 10);
    EXPECT_FALSE(last.bytes == before.bytes);
    input.number = 999;
    EventRunner fresh(backend(), scene);
    expect_same(last, run_event(fresh, input, settings));
}

TEST_P(Launches, LittleMemoryMakesLaunchesSmaller) {
    const auto scene = cell();
    const EventInput input = flash({15'000});
    const RunSettings settings{.merge_window = 0.25, .save = {hit, hitmerged, record}, .details = true};
    EventRunner roomy(backend(), scene);
    const Event expected = run_event(roomy, input, settings);
    for (const bool frank : {true, false}) {
        for (const std::size_t budget : {3'000'000, 7'000'000}) {
            Cramped cramped(backend(), SIZE_MAX / 2, frank);
            EventRunner runner(cramped, scene);
            run_event(runner, flash({1}), settings);
            cramped.set_free(budget);
            const Event event = run_event(runner, input, settings);
            EXPECT_GT(event.result.launches, 4U);
            expect_same(expected, event);
        }
    }
}

TEST_P(Launches, NoMemoryIsReportedBeforeAnyWork) {
    Cramped cramped(backend(), SIZE_MAX / 2, true);
    EventRunner runner(cramped, cell());
    cramped.set_free(1000);
    NullSink sink;
    Progress progress;
    EXPECT_THROW(runner.run(flash({1000}), {.save = {record}}, sink, progress), OutOfMemory);
    EXPECT_EQ(progress.done(), 0U);
}

TEST_P(Launches, ASinksFailureEndsTheEventAndNotTheEngine) {
    struct Full final : ArraySink {
        int calls = 0;
        void write(Array /*array*/, std::span<const std::byte> /*rows*/) override {
            if (++calls == 3) throw Error("the disk is full");
        }
    } full;
    EventRunner runner(backend(), cell());
    RunSettings settings = everything();
    settings.max_slot = 100;
    const Event before = run_event(runner, flash({1000}), settings);
    Progress progress;
    EXPECT_THROW(runner.run(flash({1000}), settings, full, progress), Error);
    EXPECT_EQ(full.calls, 3);
    expect_same(before, run_event(runner, flash({1000}), settings));
}

TEST_P(Launches, TrappedPhotonsCanBeStopped) {
    // In a clear ball, light that skims the wall is reflected for ever.
    EventRunner runner(
        backend(), scene_from(gdml_with(R"(<box name="world" x="400" y="400" z="400"/><orb name="ball" r="100"/>)",
                                        R"(<volume name="Ball"><materialref ref="Glass"/><solidref ref="ball"/></volume>
           <volume name="World"><materialref ref="Air"/><solidref ref="world"/>
             <physvol name="ball"><volumeref ref="Ball"/></physvol></volume>)")));
    EventInput input;
    input.add(make_genstep(Gencode::torch, 0, Torch{.centre = {90, 0, 0}, .radius = 1}), 1000);
    EXPECT_EQ(run_event(runner, input, {.max_bounce = 50}).result.tallies.fate(Fate::truncated), 1000U);

    NullSink sink;
    Progress progress;
    const std::jthread stopper([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        progress.stop();
    });
    EXPECT_THROW(runner.run(input, {.max_bounce = 4'000'000'000}, sink, progress), Interrupted);
}

TEST_P(Launches, AnIntegratingSphereNeedsItsLongHistories) {
    // A port of area fraction f in a wall of reflectance r takes f / (1 - (1 - f) r) of the light.
    // A half angle of acos 0.98 makes f 1%.
    EventRunner runner(backend(), scene_from(gdml_with(
                                      R"(<box name="world" x="400" y="400" z="400"/>
           <sphere name="port" rmin="100" rmax="110" deltaphi="2*pi" deltatheta="0.200334842"/>
           <sphere name="wall" rmin="100" rmax="110" deltaphi="2*pi" starttheta="0.200334842" deltatheta="pi-0.200334842"/>
           <opticalsurface name="paint" model="unified" finish="groundfrontpainted" type="dielectric_dielectric">
             <property name="REFLECTIVITY" ref="most"/></opticalsurface>
           <opticalsurface name="cathode" model="glisur" finish="polished" type="dielectric_metal">
             <property name="REFLECTIVITY" ref="zero"/><property name="EFFICIENCY" ref="one"/></opticalsurface>)",
                                      R"(<volume name="Port"><materialref ref="Glass"/><solidref ref="port"/></volume>
           <volume name="Wall"><materialref ref="Glass"/><solidref ref="wall"/></volume>
           <volume name="World"><materialref ref="Air"/><solidref ref="world"/>
             <physvol name="port"><volumeref ref="Port"/></physvol>
             <physvol name="wall"><volumeref ref="Wall"/></physvol></volume>
           <skinsurface name="a" surfaceproperty="paint"><volumeref ref="Wall"/></skinsurface>
           <skinsurface name="b" surfaceproperty="cathode"><volumeref ref="Port"/></skinsurface>)")));
    constexpr std::uint64_t kCount = 5000;
    const double noise = 4 * std::sqrt(0.25 / kCount), lives = std::pow(0.99 * 0.99, 31);
    const Tallies full = run_event(runner, flash({kCount}), {}).result.tallies;
    const Tallies cut = run_event(runner, flash({kCount}), {.max_bounce = 31}).result.tallies;
    EXPECT_NEAR(double(full.hits) / kCount, 0.5025, noise);
    EXPECT_EQ(full.hits + full.fate(Fate::surface_absorbed), kCount);
    EXPECT_NEAR(double(cut.hits) / kCount, 0.5025 * (1 - lives), noise);
    EXPECT_NEAR(double(cut.fate(Fate::truncated)) / kCount, lives, noise);
}

}  // namespace
}  // namespace lucerna::test
