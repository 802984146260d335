// Lets the library throw its errors with a format, which the public header cannot show without exposing fmt.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "lucerna/error.hpp"

namespace lucerna {

template <class... Args>
struct MessageFormat {
    consteval MessageFormat(const char* literal) : checked(literal) {}

    fmt::format_string<Args...> checked;
};

template <class... Args>
Error::Error(MessageFormat<std::type_identity_t<Args>...> format, Args&&... args)
    : std::runtime_error(fmt::format(format.checked, std::forward<Args>(args)...)) {}

}  // namespace lucerna
