// The public library, on a ball of absorber whose detected fraction has a closed form.
#include <cmath>
#include <fstream>
#include <thread>

#include "io/output_file.hpp"
#include "lucerna/lucerna.hpp"
#include "run/stored_event.hpp"
#include "tests/support/loaded_setup.hpp"

namespace lucerna::test {
namespace {

constexpr double kRadius = 450, kAbsorption = 900;

/// A flash at the centre of a ball of water, in a shell that detects all that reaches it.
class Simulations : public OnBackend {
protected:
    void SetUp() override {
        std::filesystem::create_directory(folder.path());
        std::ofstream(folder.path() / "ball.gdml")
            << gdml_with(box("world", 2000, 2000, 2000) +
                             R"(<sphere name="shell" rmin="450" rmax="500" deltaphi="7" deltatheta="4"/>)",
                         volume("Shell", "Water", "shell") + volume("World", "Water", "world", placed("Shell", {}, 5)));
    }

    lucerna::Setup ball(double count = 2e4) const {
        auto setup = lucerna::Setup::open(folder.path() / "ball.gdml");
        setup.set("run.backend", GetParam());
        setup.set("sensors.rule", "Shell");
        setup.set("material.Water.RAYLEIGH", 1e12);
        setup.set("source.kind", "point");
        setup.set("source.position", {0, 0, 0});
        setup.set("source.count", count);
        return setup;
    }

    Draft folder{std::filesystem::temp_directory_path() / "lucerna-simulation-test"};
};
INSTANTIATE_TEST_SUITE_P(On, Simulations, testing::ValuesIn(backend_names()),
                         [](const auto& named) { return named.param; });

void expect_detected(const Summary& summary, double expected) {
    const auto photons = double(summary.photons);
    EXPECT_NEAR(double(summary.hits) / photons, expected, 4 * std::sqrt(expected * (1 - expected) / photons));
}

bool same_hits(const EventResults& a, const EventResults& b) {
    return std::ranges::equal(a.array("hit"), b.array("hit"));
}

TEST_P(Simulations, GiveHitsInMemory) {
    const Results results = Simulation(ball()).run({.events = 3});
    expect_detected(results.summary(), std::exp(-kRadius / kAbsorption));
    EXPECT_EQ(results.summary().photons, 60'000U);
    EXPECT_EQ(results.summary().fates.detected + results.summary().fates.bulk_absorbed, 60'000U);
    ASSERT_EQ(results.sensors().size(), 1U);
    EXPECT_EQ(results.sensors()[0].hits, results.summary().hits);
    const EventResults& last = results.event(2);
    ASSERT_EQ(last.hits().size(), last.summary().hits);
    for (const Hit& hit : last.hits().first(100)) {
        EXPECT_EQ(hit.sensor_id, 5);
        EXPECT_NEAR(hit.time, kRadius * 1.25 / kLightSpeed, 1e-5);
        EXPECT_NEAR(std::hypot(hit.position[0], hit.position[1], hit.position[2]), kRadius, 1e-3);
    }
    EXPECT_TRUE(is_refused([&] { results.event(3); }, "no event 3"));
    EXPECT_TRUE(is_refused([&] { last.array("photon"); }, "run.save"));
}

TEST_P(Simulations, HitsKnowTheirSource) {
    lucerna::Setup setup = ball(300);
    setup.set("source", "[{kind='point', count=300}, {kind='point', count=0}, {kind='point', count=200, time=100}]");
    const Results results = Simulation(setup).run();
    EXPECT_GT(results.summary().hits, 200U);
    for (const Hit& hit : results.event(0).hits()) EXPECT_EQ(hit.track, hit.time < 100 ? 0U : 2U);
}

TEST_P(Simulations, AnUpdateRebuildsOnlyWhatChanged) {
    lucerna::Setup setup = ball();
    Simulation simulation(setup);
    const std::shared_ptr<const Scene> scene = simulation.scene();
    const EventRunner* const runner = &simulation.runner();
    setup.set("run.seed", 3);
    setup.set("source.count", 3e4);
    simulation.update(setup);
    EXPECT_EQ(simulation.scene(), scene);
    EXPECT_EQ(&simulation.runner(), runner);

    setup.set("material.Water.ABSLENGTH.scale", 0.5);
    simulation.update(setup);
    EXPECT_NE(simulation.scene(), scene);
    EXPECT_EQ(simulation.scene()->model(), scene->model());
    EXPECT_EQ(&simulation.scene()->sensors(), &scene->sensors());
    const Results results = simulation.run();
    expect_detected(results.summary(), std::exp(-2 * kRadius / kAbsorption));
    EXPECT_TRUE(same_hits(results.event(0), Simulation(setup).run().event(0)));

    setup.set("material.Water.RINDEX.scale", 1.01);
    simulation.update(setup);
    EXPECT_NE(&simulation.scene()->sensors(), &scene->sensors());
}

TEST_P(Simulations, AFailedUpdateChangesNothing) {
    Simulation simulation(ball());
    const Results before = simulation.run();
    lucerna::Setup broken = ball();
    broken.set("material.Nothing.RINDEX", 1.5);
    EXPECT_THROW(simulation.update(broken), InputError);
    EXPECT_TRUE(is_refused([&] { broken.set("run.sede", 1); }, "seed"));
    EXPECT_TRUE(same_hits(simulation.run().event(0), before.event(0)));
}

TEST_P(Simulations, TwoRunSideBySide) {
    Simulation first(ball()), second = first.fork();
    Results theirs;
    std::jthread other([&] { theirs = second.run({.events = 2, .first_event = 1}); });
    const Results ours = first.run({.events = 2});
    other.join();
    EXPECT_TRUE(same_hits(ours.event(1), theirs.event(1)));
    EXPECT_FALSE(same_hits(ours.event(0), theirs.event(2)));
}

TEST_P(Simulations, AWriterGetsWhatMemoryDoes) {
    Simulation simulation(ball(500));
    const std::filesystem::path out = folder.path() / "out";
    Progress progress;
    const Summary summary = simulation.run({.events = 2}, *open_writer(out), progress);
    EXPECT_EQ(progress.fraction(), 1);
    const Results results = simulation.run({.events = 2});
    EXPECT_EQ(summary.hits, results.summary().hits);
    EXPECT_TRUE(std::ranges::equal(StoredEvent(out / "A001").open(Array::hit).read<std::byte>(),
                                   results.event(1).array("hit")));
    EXPECT_THROW(open_writer(out), OutputExists);
}

TEST_P(Simulations, AStoppedRunLeavesNothingAndTheNextIsWhole) {
    Simulation simulation(ball(500));
    Progress progress;
    std::jthread stopper([&] {
        while (progress.done() == 0) std::this_thread::yield();
        progress.stop();
    });
    EXPECT_THROW(simulation.run({.events = 1'000'000}, *open_writer(folder.path() / "out"), progress), Interrupted);
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);
    EXPECT_EQ(simulation.run().summary().photons, 500U);
}

TEST_P(Simulations, WarningsAreReturnedAndNameKeys) {
    lucerna::Setup setup = ball(500);
    setup.set("sensors.rule", "auto");
    setup.set("run.max_bounce", 1);
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    Simulation simulation(setup);
    const std::vector<std::string> of_setup = simulation.warnings(), of_run = simulation.run().summary().warnings;
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    EXPECT_NE(of_setup.at(0).find("sensors.rule"), std::string::npos);
    EXPECT_NE(of_run.at(0).find("run.max_bounce"), std::string::npos);
}

TEST_P(Simulations, AGpuThatIsNotThereIsRefused) {
    if (GetParam() != "cuda") GTEST_SKIP() << "the device is a GPU's number";
    EXPECT_TRUE(is_refused([&] { Simulation(ball(), {.device = cuda_device_count()}); }, "there is no GPU"));
}

}  // namespace
}  // namespace lucerna::test
