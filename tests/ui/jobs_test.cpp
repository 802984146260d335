// These need only ui/model/jobs.cpp and fmt, so they can be built alone with -fsanitize=thread.
#include "ui/model/jobs.hpp"
#include "core/error.hpp"

#include <gtest/gtest.h>

#include <latch>

namespace lucerna::ui {
namespace {

class JobsTest : public testing::Test {
protected:
    /// Waits until this many jobs have ended in all, and takes their results.
    void collect(int count) {
        for (int seen = 0; (seen = wakes) < count;) wakes.wait(seen);
        jobs.poll([this](const std::exception_ptr& failure) {
            try {
                std::rethrow_exception(failure);
            } catch (const std::exception& error) {
                failures.emplace_back(error.what());
            }
        });
    }

    static Jobs::Done until_stopped(Progress& progress) {
        for (;; std::this_thread::yield()) progress.check();
    }

    std::atomic<int> wakes = 0;
    std::vector<std::string> failures;
    Jobs jobs{[this] {
        ++wakes;
        wakes.notify_all();
    }};
};

TEST_F(JobsTest, WorkRunsElsewhereAndItsResultComesBackHere) {
    std::thread::id worker, receiver;
    jobs.start("sum", [&](Progress&) {
        return [&, id = std::this_thread::get_id()] {
            worker = id;
            receiver = std::this_thread::get_id();
        };
    });
    EXPECT_TRUE(jobs.running("sum"));
    collect(1);
    EXPECT_EQ(receiver, std::this_thread::get_id());
    EXPECT_NE(worker, receiver);
    EXPECT_FALSE(jobs.running("sum"));
}

TEST_F(JobsTest, ProgressShowsAndStopIsNoFailure) {
    std::latch begun(1);
    jobs.start("long", [&](Progress& progress) {
        progress.start(4);
        progress.add(1);
        begun.count_down();
        return until_stopped(progress);
    });
    begun.wait();
    EXPECT_EQ(jobs.status().at(0).fraction, 0.25);
    jobs.stop("long");
    EXPECT_TRUE(jobs.status().empty());
    collect(1);
    EXPECT_TRUE(failures.empty());
}

TEST_F(JobsTest, JobsOfOneNameNeverOverlapAndOnlyTheLastCounts) {
    constexpr int kJobs = 40;
    int inside = 0;  // no atomic, so that ThreadSanitizer sees any overlap
    std::vector<int> delivered;
    jobs.start("other", until_stopped);
    for (int i = 0; i < kJobs; ++i) {
        jobs.start("run", [&, i](Progress&) {
            EXPECT_EQ(++inside, 1);
            std::this_thread::yield();
            --inside;
            return [&, i] { delivered.push_back(i); };
        });
        std::this_thread::yield();
    }
    collect(kJobs);
    EXPECT_EQ(delivered, std::vector{kJobs - 1});
    EXPECT_TRUE(jobs.running("other"));
}

TEST_F(JobsTest, FailuresOfTheWorkAndOfItsResultAreBothTold) {
    jobs.start("read", [](Progress&) -> Jobs::Done { throw InputError("no such file"); });
    collect(1);
    jobs.start("show", [](Progress&) { return [] { throw Error("no room"); }; });
    collect(2);
    EXPECT_EQ(failures, (std::vector<std::string>{"no such file", "no room"}));
}

}  // namespace
}  // namespace lucerna::ui
