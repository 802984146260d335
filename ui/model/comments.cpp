#include "ui/model/comments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace lucerna::ui {
namespace {

/// A table's header, or a key with its value, which may take several lines.
struct Statement {
    std::string place;  ///< such as "[[source]]2 count"; empty for the comments at the end of the file
    std::string above;  ///< whole lines of comment, including those from within the value
    std::string code, beside;
    bool after_gap = false;
};

/// Where the string that opens at `at` ends.
std::size_t end_of_string(std::string_view text, std::size_t at) {
    const std::string quotes(text.substr(at).starts_with(std::string(3, text[at])) ? 3 : 1, text[at]);
    for (std::size_t i = at + quotes.size(); i < text.size(); ++i) {
        if (text.substr(i).starts_with(quotes)) return i + quotes.size();
        if (text[i] == '\\' && quotes[0] == '"') ++i;
    }
    return text.size();
}

std::vector<Statement> statements_of(std::string_view text) {
    std::vector<Statement> all(1);
    std::map<std::string, int> repeats;
    std::string table;
    const auto finish = [&] {
        Statement& last = all.back();
        last.code = std::string(trim(last.code));
        if (last.code.starts_with('[')) table = fmt::format("{}{}", last.code, ++repeats[last.code]);
        const std::string_view key = trim(std::string_view(last.code).substr(0, last.code.find('=')));
        last.place = last.code.starts_with('[') ? table : fmt::format("{} {}", table, key);
        all.emplace_back();
    };
    int depth = 0;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        Statement& last = all.back();
        const char c = text[at];
        const bool begun = !trim(last.code).empty();
        end = c == '"' || c == '\'' ? end_of_string(text, at)
              : c == '#'            ? std::min(text.find('\n', at), text.size())
                                    : at + 1;
        const std::string_view piece = text.substr(at, end - at);
        if (c == '#' && begun && depth == 0) {
            last.beside = std::string(trim(piece));
        } else if (c == '#') {
            last.above += std::string(trim(piece)) + '\n';
            if (!begun) ++end;
        } else if (c == '\n' && !begun) {
            last.after_gap = last.after_gap || last.above.empty();
        } else if (c == '\n' && depth == 0) {
            finish();
        } else {
            depth += int(c == '[' || c == '{') - int(c == ']' || c == '}');
            last.code += piece;
        }
    }
    if (!trim(all.back().code).empty()) finish();
    return all;
}

}  // namespace

std::string with_comments_of(std::string_view earlier, std::string_view fresh) {
    std::vector<Statement> kept = statements_of(earlier);
    std::vector<Statement> written = statements_of(fresh);
    // The comments that open a file stay at its top, whichever key comes first.
    if (!kept.front().above.empty()) written.front().above = std::exchange(kept.front().above, {});
    std::string text;
    for (Statement& statement : written) {
        if (const auto same = std::ranges::find(kept, statement.place, &Statement::place); same != kept.end()) {
            if (same->above != statement.above) statement.above += same->above;
            if (!same->beside.empty()) statement.beside = same->beside;
            kept.erase(same);
        }
        const bool has_text = !statement.code.empty() || !statement.above.empty();
        text += (statement.after_gap && has_text ? "\n" : "") + statement.above;
        if (!statement.code.empty())
            text += statement.code + (statement.beside.empty() ? "" : "  ") + statement.beside + '\n';
    }
    for (const Statement& gone : kept) {
        text += gone.above;
        if (!gone.beside.empty()) text += gone.beside + '\n';
    }
    return text;
}

}  // namespace lucerna::ui
