#pragma once

#include <optional>

#include "ui/tabs/tab.hpp"

namespace lucerna::ui {

/// A value that a job works out when it is first asked for, and again when its key changes.
template <class Key, class Value>
class Derived {
public:
    explicit Derived(std::string work) : work_(std::move(work)) {}

    /// Null until it is there. `make(Simulation&, Progress&)` runs as Host::Work does.
    template <class Make>
    const Value* get(Host& host, const Key& key, const Make& make) {
        if (key_ == key) return current();
        key_ = key;
        value_.reset();
        host.start(work_, [this, make](Simulation& simulation, Progress& progress) -> Host::Done {
            return [this, value = make(simulation, progress)] { value_ = value; };
        });
        return nullptr;
    }

    /// Whether it is being worked out, and has not been stopped.
    bool is_coming(const Host& host) const { return host.running(work_); }
    const Value* current() const { return value_ ? &*value_ : nullptr; }

    void forget(Host& host) {
        if (std::exchange(key_, std::nullopt)) host.stop(work_);
        value_.reset();
    }

private:
    std::string work_;
    std::optional<Key> key_;
    std::optional<Value> value_;
};

}  // namespace lucerna::ui
