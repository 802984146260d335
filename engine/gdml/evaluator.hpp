#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include "gdml/names.hpp"

namespace mu {
class Parser;
}

namespace lucerna::gdml {

/// Holds only the cause; whoever catches it knows the place.
class ExpressionError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Matrix {
    std::size_t columns = 1;
    std::vector<double> values;  ///< row by row
};

/// The expressions of one GDML file, with Geant4's functions, units and precedence.
class Evaluator {
public:
    Evaluator();
    ~Evaluator();

    void set(const std::string& name, double value) { values_[name].value = value; }
    void set_matrix(const std::string& name, Matrix matrix) { matrices_[name] = std::move(matrix); }
    /// A constant, a variable, a unit, or a matrix element written as name_row_column.
    std::optional<double> find(std::string_view name) const;
    /// Of a name that has been set: whether it has been looked up since.
    bool was_used(const std::string& name) const { return values_.at(name).was_used; }
    const NameMap<Matrix>& matrices() const { return matrices_; }

    /// Always finite; an empty text is 0. Throws ExpressionError, as do the next two.
    double evaluate(std::string_view text);
    int evaluate_integer(std::string_view text);
    /// Turns each index in brackets, counted from 1, into a suffix counted from 0: "m[1,i+1]" becomes "m_0_2".
    std::string solve_brackets(std::string_view text);

private:
    std::optional<double> find_matrix_element(std::string_view name) const;
    std::string to_pattern(std::string_view text, std::size_t& term_count);
    mu::Parser& parser_for(const std::string& pattern, std::size_t term_count);

    struct Entry {
        double value = 0;
        mutable bool was_used = false;
    };
    NameMap<Entry> values_;
    NameMap<Matrix> matrices_;
    /// An expression's numbers and names go in `terms_`. What is left, such as "t0 * t1", is compiled only once.
    std::vector<double> terms_;
    NameMap<std::unique_ptr<mu::Parser>> parsers_;
};

}  // namespace lucerna::gdml
