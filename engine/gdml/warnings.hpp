#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lucerna::gdml {

/// Keeps the first warning of each kind, and counts the rest.
class Warnings {
public:
    /// `describe` returns the message, and is called only for the first of its kind.
    template <class Describe>
    void add(std::string_view kind, Describe describe) {
        if (const auto known = kinds_.find(kind); known != kinds_.end()) {
            ++entries_[known->second].repeats;
            return;
        }
        kinds_.emplace(kind, entries_.size());
        entries_.push_back({describe()});
    }

    std::vector<std::string> lines() const;

private:
    struct Entry {
        std::string message;
        std::size_t repeats = 0;
    };
    std::map<std::string, std::size_t, std::less<>> kinds_;
    std::vector<Entry> entries_;
};

/// "; did you mean 'x'?", or else `otherwise`.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices, std::string_view otherwise = {});

}  // namespace lucerna::gdml
