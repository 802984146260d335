#include "ui/model/jobs.hpp"

#include <algorithm>

namespace lucerna::ui {

Jobs::~Jobs() { stop_all(); }

void Jobs::start(const std::string& name, Work work) {
    stop(name);
    std::vector<std::shared_ptr<Job>> earlier;
    for (const Entry& entry : entries_) {
        if (entry.job->name == name) earlier.push_back(entry.job);
    }
    const auto job = std::make_shared<Job>();
    job->name = name;
    entries_.push_back({job, std::jthread([this, job, earlier = std::move(earlier), work = std::move(work)]() mutable {
                            for (const auto& other : earlier) other->ended.wait(false);
                            earlier.clear();
                            try {
                                job->progress.check();
                                job->done = work(job->progress);
                            } catch (...) {
                                job->failure = std::current_exception();
                            }
                            job->ended = true;
                            job->ended.notify_all();
                            wake_();
                        })});
}

void Jobs::stop(const std::string& name) {
    for (const Entry& entry : entries_) {
        if (entry.job->name == name) entry.job->progress.stop();
    }
}

void Jobs::stop_all() {
    for (const Entry& entry : entries_) entry.job->progress.stop();
}

bool Jobs::running(const std::string& name) const {
    return std::ranges::any_of(
        entries_, [&](const Entry& entry) { return entry.job->name == name && !entry.job->progress.stopped(); });
}

std::vector<Jobs::Status> Jobs::status() const {
    std::vector<Status> all;
    for (const Entry& entry : entries_) {
        const Job& job = *entry.job;
        if (!job.progress.stopped()) all.push_back({job.name, job.progress.fraction(), job.watch.seconds()});
    }
    return all;
}

void Jobs::poll(const std::function<void(const std::exception_ptr&)>& failed) {
    // A Done may start and stop other jobs, so the search begins afresh each time.
    for (;;) {
        const auto ended = std::ranges::find_if(entries_, [](const Entry& entry) { return entry.job->ended.load(); });
        if (ended == entries_.end()) return;
        const std::shared_ptr<Job> job = ended->job;
        entries_.erase(ended);
        if (job->progress.stopped()) continue;
        try {
            if (job->failure) std::rethrow_exception(job->failure);
            if (job->done) job->done();
        } catch (...) {
            failed(std::current_exception());
        }
    }
}

}  // namespace lucerna::ui
