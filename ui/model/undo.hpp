#pragma once

#include <deque>
#include <utility>

namespace lucerna::ui {

/// The states that a value has been in.
template <class State>
class Undo {
public:
    explicit Undo(State first) : states_{std::move(first)} {}

    /// Does nothing if it has not changed.
    void record(const State& state) {
        if (state == states_[at_]) return;
        states_.erase(states_.begin() + std::ptrdiff_t(at_) + 1, states_.end());
        states_.push_back(state);
        if (states_.size() > kMaxStates) states_.pop_front();
        at_ = states_.size() - 1;
    }

    const State& current() const { return states_[at_]; }
    bool can_undo() const { return at_ > 0; }
    bool can_redo() const { return at_ + 1 < states_.size(); }
    const State& undo() { return states_[can_undo() ? --at_ : at_]; }
    const State& redo() { return states_[can_redo() ? ++at_ : at_]; }

private:
    static constexpr std::size_t kMaxStates = 200;

    std::deque<State> states_;
    std::size_t at_ = 0;
};

}  // namespace lucerna::ui
