// A section of the setup file names each of its keys once, in a function that takes a Keys. That one function reads
// the section, writes it, serves --set, and supplies the suggestions for a mistyped key.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>

#include "core/math.hpp"
#include "setup/value.hpp"

namespace lucerna {

struct KeyRange {
    double least = -1e30, most = 1e30;
};

/// What the values of a curve are, which decides the units that its table may have.
enum class CurveKind { number, length, time, speed, spectrum };

/// A key that is not given leaves its member as it is. Empty texts, lists and optionals are not written. `unit` is
/// written as a comment. Reading throws InputError with the place.
class Keys {
public:
    using Name = std::string_view;
    using Describe = std::function<void(Keys&)>;

    struct Context {
        std::filesystem::path folder;  ///< that paths are relative to; "example:" for a built-in setup
        bool one_key = false;          ///< --set is changing a setup, rather than a file making one
    };

    static Value write(const Context& context, const Describe& describe);
    static void read(const Context& context, const Value& table, const Describe& describe);

    void flag(Name name, bool& member);
    void text(Name name, std::string& member);
    void texts(Name name, std::vector<std::string>& member);
    /// Absolute in the member, relative in the file.
    void path(Name name, std::filesystem::path& member);

    /// Of any integer or floating type.
    template <class T>
    void number(Name name, T& member, KeyRange range = {}, Name unit = "") {
        if constexpr (std::is_integral_v<T>) {
            range.least = max(range.least, double(std::numeric_limits<T>::min()));
            range.most = min(range.most, double(std::numeric_limits<T>::max()));
            if (const Value* given = exchange(name, number_value(std::int64_t(member)), unit))
                member = T(as_whole(name, *given, range));
        } else {
            if (const Value* given = exchange(name, number_value(member), unit))
                member = T(as_number(name, *given, range));
        }
    }
    void number(Name name, std::optional<double>& member, KeyRange range = {}, Name unit = "");
    void numbers(Name name, std::vector<double>& member, KeyRange range = {}, Name unit = "");

    /// [x, y, z], of which NAME.x and so on are keys too.
    void vector(Name name, DVec3& member, Name unit = "");
    void vector(Name name, std::optional<DVec3>& member, Name unit = "");
    void vector(Name name, Vec3& member, Name unit = "");
    void vector(Name name, Vec2& member, Name unit = "");

    /// An enumeration or a bool. `words` are in the order of its values, which start at `first`.
    template <class T>
    void choice(Name name, T& member, const std::vector<Name>& words, int first = 0) {
        const auto offset = std::size_t(first);
        member = T(choose(name, std::size_t(member) - offset, words) + offset);
    }

    /// A number, or a table by photon energy: { wavelength = [...], value = [...] }, { energy_ev = ..., value = ... }
    /// or { file = "curve.csv" }. `energies` are in eV and ascend; a constant has none, and one value.
    void curve(Name name, std::vector<double>& energies, std::vector<double>& values, KeyRange range = {},
               CurveKind kind = CurveKind::number);

    /// [name]
    void table(Name name, const Describe& describe);

    /// [[name]], with `describe(Keys&, T&)` for each. --set chooses one by its number from 1, or by its `label`.
    template <class T, class DescribeItem>
    void tables(Name name, std::vector<T>& member, const DescribeItem& describe, const T& fresh = {},
                std::string T::* label = nullptr) {
        std::vector<std::string> labels;
        labels.reserve(member.size());
        for (const T& item : member) labels.push_back(label != nullptr ? item.*label : "");
        each_table(
            name, labels, [&](std::size_t size) { member.resize(size, fresh); },
            [&](Keys& keys, std::size_t i) { describe(keys, member[i]); });
    }

    /// A key that has no effect as things stand: it is not written, and giving it is an error with this reason.
    void refuse(Name name, const std::string& reason);

    // For keys of other kinds, and checks between keys.

    bool reading() const { return given_ != nullptr; }
    const Context& context() const { return context_; }
    bool given(Name name) const { return reading() && given_->find(name) != nullptr; }
    /// Declares a key. When writing, it stores `current` and returns null; when reading, it returns what was given.
    const Value* exchange(Name name, Value current, Name unit = "");
    /// Throws "place: section.name problem". The place is the key's, or else the table's.
    [[noreturn]] void fail(Name name, const std::string& problem) const;
    /// The same, once the table is known to have no mistyped key, which would be the likelier cause.
    void defer_failure(Name name, const std::string& problem);
    /// Reads a table that `exchange` returned.
    void read_within(Name name, const Value& table, const Describe& describe) const;

    double as_number(Name name, const Value& value, KeyRange range = {}) const;
    std::int64_t as_whole(Name name, const Value& value, KeyRange range = {}) const;
    std::string as_text(Name name, const Value& value) const;

private:
    Keys(const Context& context, std::string prefix, const Value* given)
        : context_(context), prefix_(std::move(prefix)), given_(given) {}

    std::size_t choose(Name name, std::size_t current, const std::vector<Name>& words);
    template <class T>
    void components(Name name, std::span<T> member, Name unit);
    void each_table(Name name, const std::vector<std::string>& labels, const std::function<void(std::size_t)>& resize,
                    const std::function<void(Keys&, std::size_t)>& describe);
    void finish() const;

    const Context& context_;
    std::string prefix_;  ///< such as "run."
    const Value* given_;
    Value written_{Value::Type::table};
    std::vector<std::string> known_;
    std::optional<std::pair<std::string, std::string>> deferred_;
};

/// A curve as Keys::curve writes it.
Value curve_value(const std::vector<double>& energies, const std::vector<double>& values);

/// Absolute, with the links among its folders resolved, so that it can be written relative to any other folder.
std::filesystem::path settled_path(const std::filesystem::path& file);

}  // namespace lucerna
