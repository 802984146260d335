// Work off the UI thread, whose results come back to it through poll().
#pragma once

#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "core/stopwatch.hpp"
#include "lucerna/progress.hpp"

namespace lucerna::ui {

/// All calls are for one thread. Jobs of different names run side by side; those of one name, one after another.
class Jobs {
public:
    using Done = std::function<void()>;
    using Work = std::function<Done(Progress&)>;

    struct Status {
        std::string name;
        double fraction, seconds;
    };

    /// `wake` is called, on a job's thread, when it has ended.
    explicit Jobs(std::function<void()> wake) : wake_(std::move(wake)) {}
    Jobs(const Jobs&) = delete;
    Jobs& operator=(const Jobs&) = delete;
    /// Stops every job, and waits.
    ~Jobs();

    /// Stops any job of that name first.
    void start(const std::string& name, Work work);
    /// From then on the job counts as not running, and whatever it gives is dropped.
    void stop(const std::string& name);
    void stop_all();

    bool running(const std::string& name) const;
    /// Of those that are running, the oldest first.
    std::vector<Status> status() const;

    /// Calls the Done of each job that has ended, or `failed` with what it or its work threw.
    void poll(const std::function<void(const std::exception_ptr&)>& failed);

private:
    struct Job {
        std::string name;
        Progress progress;
        Stopwatch watch;
        Done done;
        std::exception_ptr failure;
        std::atomic<bool> ended = false;  ///< `done` and `failure` may then be read
    };
    struct Entry {
        std::shared_ptr<Job> job;
        std::jthread thread;
    };

    std::function<void()> wake_;
    std::list<Entry> entries_;
};

}  // namespace lucerna::ui
