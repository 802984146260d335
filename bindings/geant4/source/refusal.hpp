#pragma once

#include <stdexcept>

namespace lucerna::geant4 {

/// Something in the program cannot be offloaded. The message says what, and the remedy.
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace lucerna::geant4
