#include "gdml/element.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/text.hpp"
#include "gdml/limits.hpp"

namespace lucerna::gdml {
namespace {

/// Gives a variable a value until the end of the scope.
template <class T>
class Scoped {
public:
    Scoped(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped() { variable_ = before_; }

private:
    T& variable_;
    T before_;
};

std::string shortened(std::string_view text) {
    constexpr std::size_t kLongest = 120;
    if (text.size() <= kLongest) return std::string(text);
    std::size_t end = kLongest;
    while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
    return std::string(text.substr(0, end)) + "...";
}

/// The elements within it, where a long one counts as several.
std::size_t weigh_descendants(const XmlNode& node) {
    std::size_t count = 0;
    for (const XmlNode* each = node.first_child; each != nullptr; each = each->next_sibling) {
        std::size_t bytes = each->text.size();
        for (const XmlAttribute& attribute : each->attributes) bytes += std::strlen(attribute.value);
        count += 1 + bytes / kBytesPerLoopElement + weigh_descendants(*each);
    }
    return count;
}

/// Attributes that change nothing wherever they are not read.
bool is_harmless(std::string_view attribute) {
    static constexpr std::array<std::string_view, 7> kHarmless{"name",    "lunit",  "aunit", "type",
                                                               "version", "zOrder", "numRZ"};
    return std::ranges::find(kHarmless, attribute) != kHarmless.end();
}

}  // namespace

std::string Element::place() const {
    // An element with no name of its own is told by the nearest that has one.
    for (const XmlNode* named = node_; named != nullptr; named = named->parent) {
        const XmlAttribute* const given = named->attribute("name");
        const std::string name = shortened(given != nullptr ? given->value : "");
        if (name.empty()) continue;
        return named == node_ ? fmt::format("{}: <{}> '{}'", origin(), tag(), name)
                              : fmt::format("{}: <{}> in '{}'", origin(), tag(), name);
    }
    return fmt::format("{}: <{}>", origin(), tag());
}

std::string_view Element::text(const char* attribute) const {
    const XmlAttribute* const found = node_->attribute(attribute);
    if (found == nullptr) return {};
    if (const auto index = found - node_->attributes.data(); index < 64) read_ |= std::uint64_t{1} << index;
    return found->value;
}

std::string Element::name(const char* attribute) const {
    const std::string_view written = text(attribute);
    if (written.empty() && !has(attribute)) fail("the attribute '{}' is missing; add it", attribute);
    if (module_->loop_turns == 0) return std::string(written);
    try {
        return module_->evaluator.solve_brackets(written);
    } catch (const ExpressionError& error) {
        fail("in {}=\"{}\", {}", attribute, shortened(written), error.what());
    }
}

double Element::number(const char* attribute, double absent) const {
    const std::string_view written = text(attribute);
    if (written.empty()) return has(attribute) ? 0 : absent;
    try {
        return module_->evaluator.evaluate(written);
    } catch (const ExpressionError& error) {
        fail("cannot evaluate {}=\"{}\": {}", attribute, shortened(written), error.what());
    }
}

int Element::integer(const char* attribute, int absent) const {
    if (!has(attribute)) return absent;
    try {
        return module_->evaluator.evaluate_integer(text(attribute));
    } catch (const ExpressionError& error) {
        fail("cannot evaluate {}=\"{}\": {}", attribute, shortened(text(attribute)), error.what());
    }
}

double Element::evaluate(std::string_view expression) const {
    try {
        return module_->evaluator.evaluate(expression);
    } catch (const ExpressionError& error) {
        fail("cannot evaluate \"{}\": {}", shortened(expression), error.what());
    }
}

double Element::unit(const char* attribute, Dimension dimension, double absent) const {
    const std::string_view written = trim(text(attribute));
    if (written.empty()) return absent;
    const std::optional<Unit> unit = find_unit(written);
    const char* examples = dimension == Dimension::length  ? "a length, such as mm, cm or m"
                           : dimension == Dimension::angle ? "an angle: deg, rad or mrad"
                                                           : "one of Geant4's";
    if (!unit || (dimension != Dimension::other && unit->dimension != dimension && written != "1")) {
        fail("{}=\"{}\" is not a unit that fits here; use {}", attribute, shortened(written), examples);
    }
    if (!unit->standard || written == "1") {
        warn("{}=\"{}\" is not a unit in stock Geant4, and is read as {:g} {}", attribute, written, unit->value,
             dimension == Dimension::angle || unit->dimension == Dimension::angle ? "rad" : "mm");
    }
    return unit->value;
}

void Element::for_each_child(const std::function<void(const Element&)>& visit) const {
    const Scoped nesting(reader().nesting, reader().nesting + 1);
    if (reader().nesting > kMaxNesting) fail("elements and modules are nested more than {} deep", kMaxNesting);
    for (const XmlNode* node = node_->first_child; node != nullptr; node = node->next_sibling) {
        const Element child(*module_, *node);
        if (child.tag() == "loop") {
            child.unroll(visit);
        } else {
            visit(child);
        }
        child.warn_of_unread_attributes();
    }
}

void Element::for_each(std::string_view tag, const std::function<void(const Element&)>& visit) const {
    for_each_child([&](const Element& child) { child.tag() == tag ? visit(child) : child.warn_unknown(); });
}

void Element::unroll(const std::function<void(const Element&)>& visit) const {
    const std::string variable(trim(name("for")));
    const std::optional<double> current = module_->evaluator.find(variable);
    if (!current) fail("the variable '{}' is not defined; add a <variable> of that name to <define>", variable);
    const long from = integer(trim(text("from")).empty() ? "for" : "from"), to = integer("to"), step = integer("step");
    if (from > to) return warn("the loop from {} to {} makes no turns, since loops only count upwards", from, to);
    if (step <= 0) fail("the loop from {} to {} never ends; give it a positive step", from, to);

    // Judged by the loops round it too, so that a runaway is refused before it starts.
    const std::size_t turns = (to - from) / step + 1, all_turns = turns * std::max<std::size_t>(1, module_->loop_turns);
    const std::size_t body = std::max<std::size_t>(1, weigh_descendants(*node_));
    reader().loop_elements += turns * body;
    if (all_turns > kMaxLoopElements / body || reader().loop_elements > kMaxLoopElements) {
        fail("loops make more than the limit of {} elements; check 'to' and 'step', or nest volumes", kMaxLoopElements);
    }
    const Scoped open(module_->loop_turns, all_turns);
    for (long value = from; value <= to; value += step) {
        module_->evaluator.set(variable, double(value));
        for_each_child(visit);
    }
}

void Element::warn_of_unread_attributes() const {
    for (std::size_t i = 0; i < std::min<std::size_t>(node_->attributes.size(), 64); ++i) {
        const auto [name, value] = node_->attributes[i];
        if ((read_ >> i & 1) != 0 || is_harmless(name)) continue;
        warn("the attribute {}=\"{}\" has no meaning here, and is ignored as in Geant4", name, shortened(value));
    }
}

void Element::define(NameMap<Definition>& map, std::string_view kind, const std::string& name,
                     Definition definition) const {
    definition.origin = origin();
    const auto [entry, is_new] = map.try_emplace(name, definition);
    // Modules often include one file of materials each; that is no clash.
    const auto file_name = [](const std::string& origin) { return origin.substr(origin.rfind('/') + 1); };
    if (is_new || (module_->loop_turns == 0 && file_name(entry->second.origin) == file_name(definition.origin))) return;
    reader().warnings.add(fmt::format("repeated {}", kind), [&] {
        return fmt::format(
            "{}: a {} of this name is at {}, and every reference means that one, as in Geant4; rename one", place(),
            kind, entry->second.origin);
    });
}

void Element::fail_unknown(const std::vector<std::string>& known) const {
    fail("this element cannot stand in <{}>{}", node_->parent->tag, suggestion(tag(), known, "; move or remove it"));
}

void Element::warn_unknown() const {
    skip();
    warn("this element has no meaning in <{}>, and is ignored", node_->parent->tag);
}

}  // namespace lucerna::gdml
