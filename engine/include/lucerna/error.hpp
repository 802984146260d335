// The failures that reach a user. Each message names the file, the place, the cause and the remedy.
#pragma once

#include <stdexcept>
#include <type_traits>

namespace lucerna {

template <class... Args>
struct MessageFormat;

/// A failure of the machine: the disk, the GPU, the display. The program exits with status 1.
class Error : public std::runtime_error {
public:
    /// For the library's own use.
    template <class... Args>
    explicit Error(MessageFormat<std::type_identity_t<Args>...> format, Args&&... args);
};

/// Bad input or usage, which the user can mend. The program exits with status 2.
class InputError : public Error {
public:
    using Error::Error;
};

/// An output would replace earlier results, and overwriting was not asked for.
class OutputExists : public InputError {
public:
    using InputError::InputError;
};

/// The backend has no room for an allocation.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// The work was stopped through its Progress. The program exits with status 130.
class Interrupted : public std::runtime_error {
public:
    Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace lucerna
