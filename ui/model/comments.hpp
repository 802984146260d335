// Keeps the comments of a TOML file that is written anew. The TOML library drops them when it reads.
#pragma once

#include <string>
#include <string_view>

namespace lucerna::ui {

/// `fresh`, with each comment of `earlier` at the same key or table. Comments whose key is gone go to the end.
std::string with_comments_of(std::string_view earlier, std::string_view fresh);

}  // namespace lucerna::ui
