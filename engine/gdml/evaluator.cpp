#include "gdml/evaluator.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/text.hpp"
#include "gdml/limits.hpp"
#include "gdml/units.hpp"
#include "gdml/warnings.hpp"

namespace lucerna::gdml {
namespace {

struct Function {
    const char* name;
    double (*one)(double);
    double (*two)(double, double);
};

constexpr std::array<Function, 18> kFunctions{{
    {"abs", [](double x) { return std::fabs(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"tan", [](double x) { return std::tan(x); }},
    {"asin", [](double x) { return std::asin(x); }},
    {"acos", [](double x) { return std::acos(x); }},
    {"atan", [](double x) { return std::atan(x); }},
    {"sinh", [](double x) { return std::sinh(x); }},
    {"cosh", [](double x) { return std::cosh(x); }},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"log", [](double x) { return std::log(x); }},
    {"log10", [](double x) { return std::log10(x); }},
    {"min", nullptr, [](double a, double b) { return std::min(a, b); }},
    {"max", nullptr, [](double a, double b) { return std::max(a, b); }},
    {"pow", nullptr, [](double a, double b) { return std::pow(a, b); }},
    {"atan2", nullptr, [](double a, double b) { return std::atan2(a, b); }},
}};

struct Operator {
    const char* name;
    unsigned precedence;
    double (*apply)(double, double);
};

/// In place of muparser's own, which group powers from the right and allow assignment.
constexpr std::array<Operator, 13> kOperators{{
    {"||", 1, [](double a, double b) { return double(a != 0 || b != 0); }},
    {"&&", 2, [](double a, double b) { return double(a != 0 && b != 0); }},
    {"==", 3, [](double a, double b) { return double(a == b); }},
    {"!=", 3, [](double a, double b) { return double(a != b); }},
    {"<=", 4, [](double a, double b) { return double(a <= b); }},
    {">=", 4, [](double a, double b) { return double(a >= b); }},
    {"<", 4, [](double a, double b) { return double(a < b); }},
    {">", 4, [](double a, double b) { return double(a > b); }},
    {"+", mu::prADD_SUB, [](double a, double b) { return a + b; }},
    {"-", mu::prADD_SUB, [](double a, double b) { return a - b; }},
    {"*", mu::prMUL_DIV, [](double a, double b) { return a * b; }},
    {"/", mu::prMUL_DIV, [](double a, double b) { return a / b; }},
    {"^", mu::prPOW, [](double a, double b) { return std::pow(a, b); }},
}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::string_view take(std::string_view& text, std::size_t count) {
    const std::string_view taken = text.substr(0, count);
    text = trim(text.substr(taken.size()));
    return taken;
}

double take_number(std::string_view& text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument) throw ExpressionError("a '.' stands alone");
    const std::string_view number = take(text, end - text.data());
    if (error != std::errc() && lower_case(number).find("e-") == std::string_view::npos)
        throw ExpressionError("a number is too large");
    return value;
}

/// Takes an operator, a bracket or a comma, and returns it as muparser spells it.
std::string_view take_symbol(std::string_view& text) {
    if (text[0] == '+' || text[0] == '-') {  // muparser takes no run of signs
        bool negative = false;
        while (text.starts_with('+') || text.starts_with('-')) negative ^= take(text, 1) == "-";
        return negative ? "-" : "+";
    }
    if (text.starts_with("**")) {
        take(text, 2);
        return "^";
    }
    if (text[0] == '(' || text[0] == ')' || text[0] == ',') return take(text, 1);
    for (const Operator& known : kOperators) {
        if (text.starts_with(known.name)) return take(text, std::string_view(known.name).size());
    }
    throw ExpressionError(text[0] < 0 ? "it holds a character that is not ASCII; type it again"
                                      : fmt::format("'{}' is not an operator", text[0]));
}

void check_function(std::string_view name) {
    if (std::ranges::any_of(kFunctions, [&](const Function& f) { return f.name == name; })) return;
    std::vector<std::string> names;
    names.reserve(kFunctions.size());
    for (const Function& function : kFunctions) names.emplace_back(function.name);
    throw ExpressionError(fmt::format("there is no function '{}'{}", name, suggestion(name, names)));
}

/// Removes a final "_N" from `name`, and returns N.
std::optional<std::size_t> take_index(std::string_view& name) {
    const std::size_t at = name.rfind('_');
    if (at == std::string_view::npos) return std::nullopt;
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(name.data() + at + 1, name.data() + name.size(), index);
    if (error != std::errc() || end != name.data() + name.size()) return std::nullopt;
    name = name.substr(0, at);
    return index;
}

}  // namespace

Evaluator::Evaluator() : terms_(kMaxExpressionTerms) {}
Evaluator::~Evaluator() = default;

std::optional<double> Evaluator::find(std::string_view name) const {
    if (const Entry* entry = find_named(values_, name)) {
        entry->was_used = true;
        return entry->value;
    }
    if (const auto value = built_in_value(name)) return value;
    return find_matrix_element(name);
}

std::optional<double> Evaluator::find_matrix_element(std::string_view name) const {
    const auto last = take_index(name);
    if (!last) return std::nullopt;
    const Matrix* line = find_named(matrices_, name);
    if (line != nullptr && (line->columns == 1 || line->columns == line->values.size()) &&
        *last < line->values.size()) {
        return line->values[*last];
    }
    const auto row = take_index(name);
    const Matrix* matrix = row ? find_named(matrices_, name) : nullptr;
    if (matrix == nullptr || *last >= matrix->columns || *row >= matrix->values.size() / matrix->columns) {
        return std::nullopt;
    }
    return matrix->values[*row * matrix->columns + *last];
}

double Evaluator::evaluate(std::string_view text) {
    text = trim(text);
    if (text.empty()) return 0;
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size() && std::isfinite(value)) return value;

    std::size_t term_count = 0;
    const std::string pattern = to_pattern(solve_brackets(text), term_count);
    if (pattern == "t0 ") return terms_[0];
    try {
        mu::Parser& parser = parser_for(pattern, term_count);
        value = parser.Eval();
        if (parser.GetNumResults() != 1) throw ExpressionError("it holds a comma; write decimals with a point");
    } catch (const mu::ParserError& failure) {
        switch (failure.GetCode()) {
            case mu::ecMISSING_PARENS:
            case mu::ecUNEXPECTED_PARENS: throw ExpressionError("a parenthesis is missing or out of place");
            case mu::ecTOO_FEW_PARAMS:
            case mu::ecTOO_MANY_PARAMS: throw ExpressionError("a function has the wrong number of arguments");
            case mu::ecUNEXPECTED_VAR:
            case mu::ecUNEXPECTED_FUN: throw ExpressionError("two terms have no operator between them; add '*'");
            default: throw ExpressionError("an operator or a term is missing or out of place");
        }
    }
    if (std::isfinite(value)) return value;
    throw ExpressionError(text.find("**") != std::string_view::npos
                              ? "it overflows, since ** raises to a power; use * for a product"
                              : "it has no finite value; look for a division by zero or a root of a negative number");
}

int Evaluator::evaluate_integer(std::string_view text) {
    const double value = evaluate(text), whole = std::round(value);
    if (std::fabs(whole) > std::numeric_limits<int>::max())
        throw ExpressionError(fmt::format("{} is too large", value));
    if (std::fabs(value - whole) > 1e-9) throw ExpressionError(fmt::format("{} is not a whole number", value));
    return int(whole);
}

std::string Evaluator::solve_brackets(std::string_view text) {
    if (text.find_first_of("[]") == std::string_view::npos) return std::string(text);
    // The text so far, then the index being read within each bracket that is open.
    struct Level {
        std::string text;
        int parentheses = 0;
    };
    std::vector<Level> levels(1);
    for (const char c : text) {
        if (c == '[') {
            if (levels.size() > kMaxNesting) throw ExpressionError("its brackets are nested too deeply");
            levels.emplace_back();
        } else if (c == ']' || (c == ',' && levels.size() > 1 && levels.back().parentheses == 0)) {
            if (levels.size() == 1) throw ExpressionError("a ']' has no '['");
            const long index = evaluate_integer(levels.back().text);
            levels.pop_back();
            levels.back().text += fmt::format("_{}", index - 1);
            if (c == ',') levels.emplace_back();
        } else {
            levels.back().parentheses += int(c == '(') - int(c == ')');
            levels.back().text += c;
        }
    }
    if (levels.size() > 1) throw ExpressionError("a '[' has no ']'");
    return levels[0].text;
}

std::string Evaluator::to_pattern(std::string_view text, std::size_t& term_count) {
    std::string pattern;
    const auto add_term = [&](double value) {
        if (term_count == terms_.size()) throw ExpressionError("it has too many terms; split it into constants");
        terms_[term_count] = value;
        pattern += 't' + std::to_string(term_count++) + ' ';
    };
    while (!text.empty()) {
        if (is_digit(text[0]) || text[0] == '.') {
            add_term(take_number(text));
        } else if (is_letter(text[0])) {
            const auto end = std::ranges::find_if(text, [](char c) { return !is_letter(c) && !is_digit(c); });
            const std::string_view name = take(text, end - text.begin());
            if (text.starts_with('(')) {
                check_function(name);
                pattern += name;
            } else if (const auto value = find(name)) {
                add_term(*value);
            } else {
                throw ExpressionError(fmt::format("'{}' is not defined{}", name,
                                                  suggestion(name, names_in(values_), "; define it before its use")));
            }
        } else {
            pattern += take_symbol(text);
            pattern += ' ';
        }
    }
    return pattern;
}

mu::Parser& Evaluator::parser_for(const std::string& pattern, std::size_t term_count) {
    if (const auto* known = find_named(parsers_, pattern)) return **known;
    constexpr std::size_t kMaxPatterns = 1000;
    if (parsers_.size() == kMaxPatterns) parsers_.clear();

    auto parser = std::make_unique<mu::Parser>();
    parser->ClearFun();
    parser->EnableBuiltInOprt(false);
    for (const Operator& op : kOperators) parser->DefineOprt(op.name, op.apply, op.precedence, mu::oaLEFT);
    for (const Function& function : kFunctions) {
        if (function.one != nullptr) parser->DefineFun(function.name, function.one);
        if (function.two != nullptr) parser->DefineFun(function.name, function.two);
    }
    for (std::size_t i = 0; i < term_count; ++i) parser->DefineVar('t' + std::to_string(i), &terms_[i]);
    parser->SetExpr(pattern);
    return *(parsers_[pattern] = std::move(parser));
}

}  // namespace lucerna::gdml
