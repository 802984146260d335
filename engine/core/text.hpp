// Small helpers for names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lucerna {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Without the ASCII white space at each end.
std::string_view trim(std::string_view text);

/// Whether all of `text` matches, where `*` stands for any run of characters and `?` for one. Letter case counts.
bool matches_glob(std::string_view pattern, std::string_view text);

/// The choice that `word` is most likely a slip for, if any is close. Letter case is ignored.
std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& choices);

}  // namespace lucerna
