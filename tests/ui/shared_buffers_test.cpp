// The choice between interop and the host, with mock drivers.
#include "ui/render/shared_buffers.hpp"
#include "core/error.hpp"

#include <gtest/gtest.h>

namespace lucerna::ui {
namespace {

using Calls = std::vector<std::string>;

/// Only says what it is.
class MockCard final : public Backend {
public:
    bool is_cuda() const override { return true; }
    std::string device() const override { return "NVIDIA A100"; }
    int workers() const override { return 1; }
    std::unique_ptr<Backend> sibling() const override { return std::make_unique<MockCard>(); }
    void* allocate(std::size_t /*bytes*/, Memory /*memory*/) override { return nullptr; }
    void release(void* /*data*/, Memory /*memory*/) noexcept override {}
    std::size_t free_bytes() const override { return 0; }
    void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) override {}
    void fill(void* /*to*/, int /*byte*/, std::size_t /*bytes*/) override {}
    void finish() override {}
    void for_ranges(std::size_t /*count*/, const std::function<void(std::size_t, std::size_t)>& /*work*/) override {}
};

/// How the mock drivers behave, and what was asked of them. CUDA uses card 0.
struct Machine {
    OpenGlDriver opengl{"NVIDIA Corporation", "Quadro P400"};
    std::vector<int> opengl_cards{0};
    std::string failing_call;
    Calls calls, told;
    int detached = 0;
};

class MockInterop final : public Interop {
public:
    explicit MockInterop(Machine& machine) : machine_(machine) {}

    int cuda_card() const override { return 0; }
    std::vector<int> opengl_cards() const override {
        call("cards");
        return machine_.opengl_cards;
    }
    void attach(unsigned buffer) override { call(fmt::format("attach {}", buffer)); }
    void detach(unsigned /*buffer*/) noexcept override { ++machine_.detached; }
    void* map(unsigned buffer, Backend& /*backend*/) override {
        call(fmt::format("map {}", buffer));
        return &machine_;
    }
    void unmap(unsigned /*buffer*/, Backend& /*backend*/) override { call("unmap"); }

private:
    void call(const std::string& name) const {
        machine_.calls.push_back(name);
        if (name == machine_.failing_call) throw Error("CUDA failed to {}", name);
    }

    Machine& machine_;
};

SharedBuffers shared_on(Machine& machine) {
    return {std::make_unique<MockInterop>(machine), machine.opengl,
            [&machine](std::string_view line) { machine.told.emplace_back(line); }};
}

/// Fills buffer 1 twice, and then buffer 2. Returns how many stayed on the GPU.
int show_three(Machine& machine) {
    MockCard card;
    SharedBuffers shared = shared_on(machine);
    int kept = 0;
    for (const unsigned buffer : {1U, 1U, 2U}) {
        const bool written = shared.fill(buffer, card, [&](void* memory) { EXPECT_EQ(memory, &machine); });
        EXPECT_STREQ(shared.route(), written ? "interop" : "copy");
        kept += written ? 1 : 0;
    }
    EXPECT_EQ(shared.excuse(), machine.told.empty() ? "" : machine.told[0]);
    return kept;
}

Calls excuse(std::string_view cause) {
    return {fmt::format("Pictures go through the host: {}. They look the same, and only take longer.", cause)};
}

TEST(SharedBuffers, OnOneCardOrWhereTheDriverCannotSayPicturesStayOnTheGpu) {
    for (const std::vector<int>& cards : {std::vector{0}, std::vector{1, 0}, std::vector<int>{}}) {
        Machine machine{.opengl_cards = cards};
        EXPECT_EQ(show_three(machine), 3);
        EXPECT_EQ(machine.calls,
                  (Calls{"cards", "attach 1", "map 1", "unmap", "map 1", "unmap", "attach 2", "map 2", "unmap"}));
        EXPECT_EQ(machine.detached, 2);
        EXPECT_TRUE(machine.told.empty());
    }
}

TEST(SharedBuffers, AnotherMakersOpenGlIsNamedOnceAndNeverShownToCuda) {
    Machine machine{.opengl = {"Intel", "Mesa Intel(R) UHD Graphics"}};
    EXPECT_EQ(show_three(machine), 0);
    EXPECT_TRUE(machine.calls.empty());
    EXPECT_EQ(machine.told, excuse("OpenGL runs on Mesa Intel(R) UHD Graphics, not on the NVIDIA A100 that CUDA uses"));
}

TEST(SharedBuffers, AnotherNvidiaCardIsNamedOnce) {
    Machine machine{.opengl_cards = {1}};
    EXPECT_EQ(show_three(machine), 0);
    EXPECT_EQ(machine.calls, Calls{"cards"});
    EXPECT_EQ(machine.told, excuse("OpenGL runs on Quadro P400, not on the NVIDIA A100 that CUDA uses"));
}

TEST(SharedBuffers, AFailureAtAnyStepIsToldOnceAndLeavesNothingAttached) {
    const std::tuple<const char*, int, int> cases[] = {
        {"attach 1", 0, 0}, {"map 1", 0, 1}, {"unmap", 0, 1}, {"attach 2", 2, 1}, {"map 2", 2, 2}};
    for (const auto& [call, kept, detached] : cases) {
        Machine machine{.opengl_cards = {}, .failing_call = call};
        EXPECT_EQ(show_three(machine), kept) << call;
        EXPECT_EQ(machine.calls.back(), call);
        EXPECT_EQ(machine.detached, detached) << call;
        EXPECT_EQ(machine.told, excuse(fmt::format("CUDA failed to {}", call)));
    }
}

TEST(SharedBuffers, TheCpuNeedsNoExcuseAndTheGpuCanBeTakenUpAgain) {
    Machine machine;
    MockCard card;
    SharedBuffers shared = shared_on(machine);
    EXPECT_TRUE(shared.fill(1, card, [](void*) {}));
    EXPECT_FALSE(shared.fill(1, *make_cpu_backend(1), [](void*) {}));
    EXPECT_EQ(machine.detached, 1);
    EXPECT_TRUE(shared.fill(1, card, [](void*) {}));
    EXPECT_TRUE(machine.told.empty());
}

}  // namespace
}  // namespace lucerna::ui
