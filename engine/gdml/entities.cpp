#include "gdml/entities.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "gdml/limits.hpp"

namespace lucerna::gdml {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

/// The offset just past the next `mark`, or the end of the text.
std::size_t past(std::string_view text, std::string_view mark, std::size_t from) {
    const std::size_t at = text.find(mark, from);
    return at == std::string_view::npos ? text.size() : at + mark.size();
}

/// The name in the reference at the start of `text`; empty if pugixml deals with it.
std::string_view referenced_name(std::string_view text) {
    const std::size_t end = text.find_first_of("; \t\r\n<>&%#\"'", 1);
    if (end == std::string_view::npos || text[end] != ';') return {};
    const std::string_view name = text.substr(1, end - 1);
    return name == "lt" || name == "gt" || name == "amp" || name == "quot" || name == "apos" ? "" : name;
}

/// A text in which entities may be used: the document, an included file, or an entity's own value.
struct Entity {
    struct Use {
        std::size_t begin, end, line_after;
        Entity* entity;
    };
    std::string text;
    std::string address;  ///< of an external entity, as written
    std::size_t file = 0, line = 1;
    std::vector<Use> uses;
    std::size_t expanded_size = 0, expanded_uses = 0;
    int height = 0;  ///< of the entities within it
    bool open = false, measured = false;
};

/// Measures the whole expansion before making any of it, so that a bomb costs nothing.
class Expander {
public:
    Expander(std::string text, const std::filesystem::path& file) : source_bytes_(text.size()) {
        document_.text = std::move(text);
        result_.files.push_back(file.string());
    }

    ExpandedText run() {
        measure(document_, read_prolog(), 0);
        if (document_.uses.empty()) return {std::move(document_.text), std::move(result_.files), {{0, 0, 1}}};
        result_.text.reserve(document_.expanded_size);
        emit(document_);
        return std::move(result_);
    }

private:
    [[noreturn]] void fail(const Entity& where, std::size_t offset, const std::string& cause) const {
        const std::string_view before = std::string_view(where.text).substr(0, offset);
        throw InputError("{}:{}: {}", result_.files[where.file], where.line + std::ranges::count(before, '\n'), cause);
    }

    /// Reads any DOCTYPE and blanks it out. Returns the offset of what follows.
    std::size_t read_prolog() {
        const std::string_view text = document_.text;
        std::size_t at = 0;
        while ((at = text.find('<', at)) != std::string_view::npos) {
            if (text.substr(at).starts_with("<!DOCTYPE")) break;
            if (text.substr(at).starts_with("<!--")) {
                at = past(text, "-->", at);
            } else if (text.substr(at).starts_with("<?")) {
                at = past(text, "?>", at);
            } else {
                return at;
            }
        }
        if (at == std::string_view::npos) return 0;
        const std::size_t begin = at;
        read_words(document_, at, "[>");
        if (text[at - 1] == '[') at = past(text, ">", read_declarations(document_, at, 0));
        const auto start = document_.text.begin();
        std::replace_if(start + long(begin), start + long(at), [](char c) { return c != '\n'; }, ' ');
        return at;
    }

    /// The words and quoted strings up to one of `stops`, which `at` is moved past.
    std::vector<std::string_view> read_words(const Entity& in, std::size_t& at, std::string_view stops) const {
        const std::string_view text = in.text;
        const std::size_t begin = at;
        const std::string word_ends = std::string(kSpace) + "\"'" + std::string(stops);
        std::vector<std::string_view> words;
        while ((at = text.find_first_not_of(kSpace, at)) != std::string_view::npos) {
            if (stops.find(text[at]) != std::string_view::npos) {
                ++at;
                return words;
            }
            const bool quoted = text[at] == '"' || text[at] == '\'';
            const std::size_t end = quoted ? text.find(text[at], at + 1) : text.find_first_of(word_ends, at);
            if (end == std::string_view::npos) break;
            words.push_back(quoted ? text.substr(at + 1, end - at - 1) : text.substr(at, end - at));
            at = quoted ? end + 1 : end;
        }
        fail(in, begin, "this declaration is never closed; check its quotes and its '>'");
    }

    /// Returns the offset of the closing bracket.
    std::size_t read_declarations(const Entity& in, std::size_t at, int depth) {
        const std::string_view text = in.text;
        std::size_t line = in.line, counted = 0;
        while ((at = text.find_first_not_of(kSpace, at)) != std::string_view::npos && text[at] != ']') {
            const std::string_view rest = text.substr(at);
            if (rest.starts_with("<!--")) {
                at = past(text, "-->", at);
            } else if (rest.starts_with("<?")) {
                at = past(text, "?>", at);
            } else if (rest.starts_with("<!")) {
                line += std::ranges::count(text.substr(counted, at - counted), '\n');
                counted = at;
                const auto words = read_words(in, at, ">");
                if (words[0] == "<!ENTITY") declare(words, in, counted, line);
            } else if (rest.starts_with('%') && !referenced_name(rest).empty()) {
                Entity& entity = enter("%" + std::string(referenced_name(rest)), in, at, depth);
                if (!entity.measured) read_declarations(entity, 0, depth + 1);
                entity.open = false;
                entity.measured = true;
                at = past(text, ";", at);
            } else {
                fail(in, at, "the DOCTYPE may hold only declarations such as <!ENTITY name SYSTEM \"file\">");
            }
        }
        return at;
    }

    void declare(std::vector<std::string_view> words, const Entity& in, std::size_t at, std::size_t line) {
        const bool parameter = words.size() > 1 && words[1] == "%";
        words.erase(words.begin(), words.begin() + (parameter ? 2 : 1));
        Entity entity{.file = in.file, .line = line};
        if (words.size() == 2) {
            entity.text = words[1];
        } else if (words.size() >= 3 && words[1] == "SYSTEM") {
            entity.address = words[2];
        } else if (words.size() >= 4 && words[1] == "PUBLIC") {
            entity.address = words[3];
        } else {
            fail(in, at, "write an entity as <!ENTITY name SYSTEM \"file\"> or <!ENTITY name \"text\">");
        }
        entities_.emplace((parameter ? "%" : "") + std::string(words[0]), std::move(entity));  // the first counts
    }

    /// Finds the entity used at `at`, loads its file and marks it as open.
    Entity& enter(const std::string& name, const Entity& in, std::size_t at, int depth) {
        const auto found = entities_.find(name);
        if (found == entities_.end()) {
            fail(in, at, fmt::format("entity '{}' is not declared; add it to the main file's DOCTYPE", name));
        }
        Entity& entity = found->second;
        if (entity.open) fail(in, at, fmt::format("entity '{}' includes itself; break the cycle", name));
        if (depth + entity.height >= kMaxNesting) {
            fail(in, at, fmt::format("entities are nested more than {} deep", kMaxNesting));
        }
        entity.open = true;
        if (entity.measured || entity.address.empty()) return entity;

        const std::filesystem::path folder = std::filesystem::path(result_.files[entity.file]).parent_path();
        const auto file = find_included_file(entity.address, {folder, ""});
        if (!file) {
            const bool remote =
                entity.address.find("://") != std::string_view::npos && !entity.address.starts_with("file:");
            fail(in, at,
                 fmt::format("entity '{}' names '{}', which {}", name, entity.address,
                             remote ? "is on the network; save it beside this file and name the copy"
                                    : "is not a file beside this one or in the working directory"));
        }
        entity.text = read_text_file(*file);
        entity.file = result_.files.size();
        entity.line = 1;
        result_.files.push_back(file->string());
        source_bytes_ += entity.text.size();
        if (source_bytes_ > kMaxTextBytes) fail(in, at, "the included files are too large; split them into modules");
        return entity;
    }

    void measure(Entity& entity, std::size_t at, int depth) {
        const std::string_view text = entity.text;
        entity.expanded_size = text.size();
        std::size_t line = entity.line, counted = 0, ampersand = text.find('&', at);
        std::size_t markup = ampersand == std::string_view::npos ? std::string_view::npos : text.find("<!", at);
        while (ampersand != std::string_view::npos) {
            if (markup < ampersand) {  // comments and CDATA hold no references
                at = past(text, text.substr(markup).starts_with("<!--") ? "-->" : "]]>", markup + 4);
                markup = text.find("<!", at);
                if (ampersand < at) ampersand = text.find('&', at);
                continue;
            }
            if (const std::string name(referenced_name(text.substr(ampersand))); !name.empty()) {
                Entity& used = enter(name, entity, ampersand, depth);
                if (!used.measured) measure(used, 0, depth + 1);
                used.open = false;
                line += std::ranges::count(text.substr(counted, ampersand - counted), '\n');
                counted = ampersand;
                entity.uses.push_back({ampersand, ampersand + name.size() + 2, line, &used});
                entity.expanded_size += used.expanded_size;
                entity.expanded_uses += used.expanded_uses + 1;
                entity.height = std::max(entity.height, used.height + 1);
                const std::size_t limit = std::min(kMaxTextBytes, kFreeEntityBytes + kMaxEntityGrowth * source_bytes_);
                if (entity.expanded_size > limit || entity.expanded_uses > kMaxEntityUses) {
                    fail(entity, ampersand,
                         fmt::format("entity '{}' expands past the limit of {} bytes or {} uses; use loops instead",
                                     name, limit, kMaxEntityUses));
                }
            }
            ampersand = text.find('&', ampersand + 1);
        }
        entity.measured = true;
    }

    void emit(const Entity& entity) {
        std::size_t at = 0;
        result_.stretches.push_back({result_.text.size(), entity.file, entity.line});
        for (const Entity::Use& use : entity.uses) {
            result_.text.append(entity.text, at, use.begin - at);
            emit(*use.entity);
            result_.stretches.push_back({result_.text.size(), entity.file, use.line_after});
            at = use.end;
        }
        result_.text.append(entity.text, at);
    }

    std::size_t source_bytes_;
    Entity document_;
    std::map<std::string, Entity> entities_;
    ExpandedText result_;
};

}  // namespace

ExpandedText expand_entities(std::string text, const std::filesystem::path& file) {
    return Expander(std::move(text), file).run();
}

std::optional<std::filesystem::path> find_included_file(std::string_view name,
                                                        const std::vector<std::filesystem::path>& folders) {
    if (name.starts_with("file://")) name.remove_prefix(7);
    // Also as it would be meant on Windows, or in a URL.
    std::string plain(name);
    std::ranges::replace(plain, '\\', '/');
    for (std::size_t at = 0; (at = plain.find("%20", at)) != std::string_view::npos;) plain.replace(at, 3, " ");
    for (const std::filesystem::path& folder : folders) {
        for (const std::filesystem::path& candidate : {folder / name, folder / plain}) {
            std::error_code ignored;
            if (std::filesystem::is_regular_file(candidate, ignored)) return candidate;
        }
    }
    return std::nullopt;
}

}  // namespace lucerna::gdml
