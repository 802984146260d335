// The choice between interop and the host, with mock drivers.
#include "app/window/shared_texture.hpp"
#include "core/error.hpp"

#include <gtest/gtest.h>

namespace lucerna {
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
    void attach(unsigned texture) override { call(fmt::format("attach {}", texture)); }
    void detach() noexcept override { ++machine_.detached; }
    void write(Backend& /*backend*/, const std::uint32_t* /*pixels*/, int /*width*/, int /*height*/) override {
        call("write");
    }

private:
    void call(const std::string& name) const {
        machine_.calls.push_back(name);
        if (name == machine_.failing_call) throw Error("CUDA failed to {}", name);
    }

    Machine& machine_;
};

SharedTexture shared_on(Machine& machine) {
    return {std::make_unique<MockInterop>(machine), machine.opengl,
            [&machine](std::string_view line) { machine.told.emplace_back(line); }};
}

/// Two pictures in texture 1, and after a resize one in texture 2. Returns how many stayed on the GPU.
int show_three(Machine& machine) {
    MockCard card;
    SharedTexture shared = shared_on(machine);
    int kept = 0;
    for (const unsigned texture : {1U, 1U, 2U}) {
        if (texture == 2) shared.release();
        const bool written = shared.write(texture, card, nullptr, 1, 1);
        EXPECT_EQ(shared.is_shared(), written);
        kept += written ? 1 : 0;
    }
    EXPECT_EQ(shared.excuse(), machine.told.empty() ? "" : machine.told[0]);
    return kept;
}

Calls excuse(std::string_view cause) {
    return {fmt::format("Pictures go through the host: {}. They look the same, and only take longer.", cause)};
}

TEST(SharedTexture, OnOneCardOrWhereTheDriverCannotSayPicturesStayOnTheGpu) {
    for (const std::vector<int>& cards : {std::vector{0}, std::vector{1, 0}, std::vector<int>{}}) {
        Machine machine{.opengl_cards = cards};
        EXPECT_EQ(show_three(machine), 3);
        EXPECT_EQ(machine.calls, (Calls{"cards", "attach 1", "write", "write", "cards", "attach 2", "write"}));
        EXPECT_EQ(machine.detached, 2);
        EXPECT_TRUE(machine.told.empty());
    }
}

TEST(SharedTexture, AnotherMakersOpenGlIsNamedOnceAndNeverShownToCuda) {
    Machine machine{.opengl = {"Intel", "Mesa Intel(R) UHD Graphics"}};
    EXPECT_EQ(show_three(machine), 0);
    EXPECT_TRUE(machine.calls.empty());
    EXPECT_EQ(machine.told, excuse("OpenGL runs on Mesa Intel(R) UHD Graphics, not on the NVIDIA A100 that CUDA uses"));
}

TEST(SharedTexture, AnotherNvidiaCardIsNamedOnce) {
    Machine machine{.opengl_cards = {1}};
    EXPECT_EQ(show_three(machine), 0);
    EXPECT_EQ(machine.calls, Calls{"cards"});
    EXPECT_EQ(machine.told, excuse("OpenGL runs on Quadro P400, not on the NVIDIA A100 that CUDA uses"));
}

TEST(SharedTexture, AFailureAtAnyStepIsToldOnceAndLeavesNothingAttached) {
    const std::tuple<const char*, int, int> cases[] = {{"attach 1", 0, 0}, {"write", 0, 1}, {"attach 2", 2, 1}};
    for (const auto& [call, kept, detached] : cases) {
        Machine machine{.opengl_cards = {}, .failing_call = call};
        EXPECT_EQ(show_three(machine), kept) << call;
        EXPECT_EQ(machine.calls.back(), call);
        EXPECT_EQ(machine.detached, detached) << call;
        EXPECT_EQ(machine.told, excuse(fmt::format("CUDA failed to {}", call)));
    }
}

TEST(SharedTexture, TheCpuNeedsNoExcuseAndTheGpuCanBeTakenUpAgain) {
    Machine machine;
    MockCard card;
    SharedTexture shared = shared_on(machine);
    EXPECT_TRUE(shared.write(1, card, nullptr, 1, 1));
    EXPECT_FALSE(shared.write(1, *make_cpu_backend(1), nullptr, 1, 1));
    EXPECT_EQ(machine.detached, 1);
    EXPECT_TRUE(shared.write(1, card, nullptr, 1, 1));
    EXPECT_TRUE(machine.told.empty());
}

}  // namespace
}  // namespace lucerna
