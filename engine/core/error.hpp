// The failures that reach a user. Each message names the file, the place, the cause and the remedy.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace lucerna {

/// A failure of the machine: the disk, the GPU, the display. Exit status 1.
class Error : public std::runtime_error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Bad input or usage, which the user can mend. Exit status 2.
class InputError : public Error {
public:
    using Error::Error;
};

/// The backend has no room for an allocation.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// The user stopped the work. Exit status 130.
class Interrupted : public std::runtime_error {
public:
    Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace lucerna
