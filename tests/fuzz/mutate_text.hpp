// Changes to a text that keep most of its syntax, and so reach further into a reader than changed bytes do.
#pragma once

#include <string>

namespace lucerna::fuzz {

/// With one number or one quoted name replaced, or one line dropped, repeated or moved.
std::string mutate_text(std::string text, unsigned seed);

}  // namespace lucerna::fuzz
