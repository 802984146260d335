#include "io/assets.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/words.hpp"

namespace lucerna {

std::string_view asset(std::string_view name) {
    const auto found = std::ranges::find(assets(), name, &Asset::name);
    if (found == assets().end()) throw Error("'{}' was not built into this program", name);
    return found->bytes;
}

bool is_example(const std::filesystem::path& file) { return file.native().starts_with(kExamplePrefix); }

std::string read_file_or_example(const std::filesystem::path& file) {
    if (!is_example(file)) return read_text_file(file);
    constexpr std::string_view kFolder = "assets/examples/";
    std::vector<std::string> choices;
    for (const Asset& candidate : assets()) {
        if (!candidate.name.starts_with(kFolder)) continue;
        choices.push_back(fmt::format("{}{}", kExamplePrefix, candidate.name.substr(kFolder.size())));
        if (choices.back() == file.native()) return std::string(candidate.bytes);
    }
    throw InputError("{}: there is no such example; {}", file.native(), suggest(file.native(), choices));
}

}  // namespace lucerna
