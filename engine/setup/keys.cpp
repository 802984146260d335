#include "setup/keys.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/assets.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;
using Type = Value::Type;

std::string shown(const Value& value) {
    constexpr std::size_t kLongest = 60;
    if (value.is(Type::table)) return "a table";
    const std::string text = value.unquoted ? '\'' + value.text + '\'' : format_value(value);
    return text.size() <= kLongest ? text : value.is(Type::list) ? "a long list" : "a long text";
}

/// Relative, unless the two share only the root: such a file is unlikely to move with the setup.
std::string path_from(const fs::path& folder, const fs::path& file) {
    if (!file.is_absolute() || !folder.is_absolute()) return file;
    const fs::path a = folder.relative_path(), b = file.relative_path();
    return !a.empty() && !b.empty() && *a.begin() == *b.begin() ? file.lexically_relative(folder) : file;
}

/// The item that a key such as "2" or "laser" chooses.
std::optional<std::size_t> chosen_item(const std::string& key, const std::vector<std::string>& labels) {
    const auto labelled = std::ranges::find(labels, key);
    if (labelled != labels.end()) return labelled - labels.begin();
    if (const auto number = parse_exactly<std::size_t>(key)) return *number - 1;
    return std::nullopt;
}

}  // namespace

fs::path settled_path(const fs::path& file) {
    if (file.empty() || is_example(file)) return file;
    const fs::path whole = fs::absolute(file);
    std::error_code failure;
    const fs::path folder = fs::weakly_canonical(whole.parent_path(), failure);
    return failure ? whole : (folder / whole.filename()).lexically_normal();
}

Value Keys::write(const Context& context, const Describe& describe) {
    Keys keys(context, "", nullptr);
    describe(keys);
    return std::move(keys.written_);
}

void Keys::read(const Context& context, const Value& table, const Describe& describe) {
    Keys keys(context, "", &table);
    describe(keys);
    keys.finish();
}

void Keys::read_within(Name name, const Value& table, const Describe& describe) const {
    if (!table.is(Type::table)) {
        throw InputError("{}: {}{} must be a table of keys, not {}", table.place, prefix_, name, shown(table));
    }
    Keys keys(context_, fmt::format("{}{}.", prefix_, name), &table);
    describe(keys);
    keys.finish();
}

void Keys::finish() const {
    for (const Value& entry : given_->items) {
        if (std::ranges::count(known_, entry.key) == 0) fail(entry.key, "is not a key; " + suggest(entry.key, known_));
    }
    if (deferred_) fail(deferred_->first, deferred_->second);
}

void Keys::defer_failure(Name name, const std::string& problem) {
    if (!deferred_) deferred_.emplace(name, problem);
}

const Value* Keys::exchange(Name name, Value current, Name unit) {
    known_.emplace_back(name);
    if (reading()) return given_->find(name);
    written_.add(name, std::move(current)).note = unit;
    return nullptr;
}

void Keys::fail(Name name, const std::string& problem) const {
    const Value* entry = reading() ? given_->find(name) : &written_;
    throw InputError("{}: {}{} {}", (entry != nullptr ? entry : given_)->place, prefix_, name, problem);
}

void Keys::refuse(Name name, const std::string& reason) {
    if (given(name)) fail(name, reason);
}

double Keys::as_number(Name name, const Value& value, KeyRange range) const {
    if (!value.is(Type::number) || !std::isfinite(value.number)) {
        fail(name, fmt::format("must be a number, with no unit or quotes, not {}", shown(value)));
    }
    if (value.number < range.least) fail(name, fmt::format("is {}; the least is {}", value.text, range.least));
    if (value.number > range.most) fail(name, fmt::format("is {}; the most is {}", value.text, range.most));
    return value.number;
}

std::int64_t Keys::as_whole(Name name, const Value& value, KeyRange range) const {
    const double number = as_number(name, value, range);
    if (const auto exact = parse_exactly<std::int64_t>(value.text)) return *exact;  // a double holds only 53 bits
    if (number != std::floor(number) || std::fabs(number) >= 0x1p63) {
        fail(name, fmt::format("must be a whole number below 9e18, not {}", value.text));
    }
    return std::int64_t(number);
}

std::string Keys::as_text(Name name, const Value& value) const {
    if (!value.is(Type::text) && !value.unquoted) fail(name, "must be a text in quotes, not " + shown(value));
    if (value.text.find('\0') != std::string::npos) fail(name, "holds a null character; remove it");
    return value.text;
}

void Keys::flag(Name name, bool& member) {
    const Value* value = exchange(name, flag_value(member));
    if (value == nullptr) return;
    const std::string word = value->is(Type::flag) || value->unquoted ? lower_case(value->text) : "";
    if (word != "true" && word != "false") fail(name, "must be true or false, not " + shown(*value));
    member = word == "true";
}

void Keys::text(Name name, std::string& member) {
    if (const Value* value = exchange(name, member.empty() ? Value{} : text_value(member))) {
        member = as_text(name, *value);
    }
}

void Keys::texts(Name name, std::vector<std::string>& member) {
    Value current{member.empty() ? Type::absent : Type::list};
    for (const std::string& item : member) current.items.push_back(text_value(item));
    const Value* value = exchange(name, std::move(current));
    if (value == nullptr) return;
    member.clear();
    if (!value->is(Type::list)) {
        member.push_back(as_text(name, *value));
        return;
    }
    for (const Value& item : value->items) member.push_back(as_text(name, item));
}

void Keys::path(Name name, fs::path& member) {
    std::string written = path_from(context_.folder, member);
    text(name, written);
    if (!given(name)) return;
    if (written.empty() || is_example(written)) {
        member = written;
    } else if (is_example(context_.folder)) {
        member = std::string(kExamplePrefix) + written;
    } else {
        std::error_code failure;
        // A setup saved on Windows.
        if (!fs::exists(context_.folder / written, failure)) std::ranges::replace(written, '\\', '/');
        member = settled_path(context_.folder / written);
    }
}

void Keys::number(Name name, std::optional<double>& member, KeyRange range, Name unit) {
    if (const Value* value = exchange(name, member ? number_value(*member) : Value{}, unit)) {
        member = as_number(name, *value, range);
    }
}

void Keys::numbers(Name name, std::vector<double>& member, KeyRange range, Name unit) {
    const Value* value = exchange(name, member.empty() ? Value{} : list_value(member), unit);
    if (value == nullptr) return;
    member.clear();
    if (!value->is(Type::list)) {
        member.push_back(as_number(name, *value, range));
        return;
    }
    for (const Value& item : value->items) member.push_back(as_number(name, item, range));
}

template <class T>
void Keys::components(Name name, std::span<T> member, Name unit) {
    constexpr std::array<Name, 3> kAxes{"x", "y", "z"};
    Value current{Type::list};
    for (std::size_t i = 0; i < member.size(); ++i) current.add(kAxes[i], number_value(member[i]));
    const Value* value = exchange(name, std::move(current), unit);
    if (value == nullptr) return;
    if (value->is(Type::table)) {
        read_within(name, *value, [&](Keys& keys) {
            for (std::size_t i = 0; i < member.size(); ++i) keys.number(kAxes[i], member[i]);
        });
        return;
    }
    if (!value->is(Type::list) || value->items.size() != member.size()) {
        fail(name, fmt::format("must be a list of {} numbers, not {}", member.size(), shown(*value)));
    }
    for (std::size_t i = 0; i < member.size(); ++i) member[i] = T(as_number(name, value->items[i]));
}

void Keys::vector(Name name, DVec3& member, Name unit) {
    std::array parts{member.x, member.y, member.z};
    components<double>(name, parts, unit);
    member = {parts[0], parts[1], parts[2]};
}

void Keys::vector(Name name, Vec3& member, Name unit) {
    std::array parts{member.x, member.y, member.z};
    components<float>(name, parts, unit);
    member = {parts[0], parts[1], parts[2]};
}

void Keys::vector(Name name, Vec2& member, Name unit) {
    std::array parts{member.x, member.y};
    components<float>(name, parts, unit);
    member = {parts[0], parts[1]};
}

void Keys::vector(Name name, std::optional<DVec3>& member, Name unit) {
    const bool cleared = given(name) && lower_case(given_->find(name)->text) == "none";
    if (cleared || (!member && !given(name))) {
        exchange(name, {});
        member.reset();
        return;
    }
    if (!member) member.emplace();
    vector(name, *member, unit);
}

std::size_t Keys::choose(Name name, std::size_t current, const std::vector<Name>& words) {
    const Value* value = exchange(name, text_value(std::string(words.at(current))));
    if (value == nullptr) return current;
    const std::string word = as_text(name, *value);
    const auto found = std::ranges::find(words, lower_case(trim(word)), lower_case);
    if (found == words.end()) {
        fail(name, fmt::format("cannot be '{}'; {}", word, suggest(word, {words.begin(), words.end()})));
    }
    return found - words.begin();
}

void Keys::table(Name name, const Describe& describe) {
    if (const Value* value = exchange(name, reading() ? Value{} : write(context_, describe))) {
        read_within(name, *value, describe);
    }
}

void Keys::each_table(Name name, const std::vector<std::string>& labels, const std::function<void(std::size_t)>& resize,
                      const std::function<void(Keys&, std::size_t)>& describe) {
    const auto item = [&](std::size_t i) { return [&describe, i](Keys& keys) { describe(keys, i); }; };
    Value current{labels.empty() ? Type::absent : Type::list};
    for (std::size_t i = 0; i < labels.size() && !reading(); ++i) current.items.push_back(write(context_, item(i)));
    const Value* value = exchange(name, std::move(current));
    if (value == nullptr) return;

    if (value->is(Type::list)) {
        resize(0);
        resize(value->items.size());
        for (std::size_t i = 0; i < value->items.size(); ++i) read_within(name, value->items[i], item(i));
        return;
    }
    const bool chooses = context_.one_key && value->items.size() == 1 && value->items[0].is(Type::table);
    if (const auto index = chooses ? chosen_item(value->items[0].key, labels) : std::nullopt) {
        if (*index > labels.size()) {
            fail(name, fmt::format("has no number {}; they count from 1, and {} adds one", value->items[0].key,
                                   labels.size() + 1));
        }
        resize(max(labels.size(), *index + 1));
        read_within(name, value->items[0], item(*index));
        return;
    }
    if (labels.size() > 1) {
        fail(name, fmt::format("occurs {1} times; choose one by name or number, as in {2}{0}.1.KEY", name,
                               labels.size(), prefix_));
    }
    resize(1);
    read_within(name, *value, item(0));
}

}  // namespace lucerna
