// Takes one input through each of Lucerna's readers, and through what uses their results.
#pragma once

#include <span>
#include <string_view>

namespace lucerna::fuzz {

struct Reader {
    std::string_view name;
    /// Works in the current folder, which tests/fuzz/run has filled. Any exception that it lets out is a finding.
    void (*read)(std::string_view input);
    bool takes_text;
};

std::span<const Reader> readers();

}  // namespace lucerna::fuzz
