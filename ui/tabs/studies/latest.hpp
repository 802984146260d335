#pragma once

#include <memory>
#include <mutex>

namespace lucerna::ui {

/// A study's result so far, which another thread replaces.
template <class Result>
class Latest {
public:
    void set(const Result& result) {
        const std::scoped_lock lock(mutex_);
        result_ = std::make_shared<const Result>(result);
    }

    /// Null before the first.
    std::shared_ptr<const Result> get() const {
        const std::scoped_lock lock(mutex_);
        return result_;
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Result> result_;
};

}  // namespace lucerna::ui
