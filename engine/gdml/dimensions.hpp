#pragma once

#include "gdml/element.hpp"
#include "gdml/limits.hpp"

namespace lucerna::gdml {

/// Geant4's tolerance, in mm: nothing can be thinner.
inline constexpr double kTolerance = 1e-9;

/// A solid's attributes in mm and radians. One that is absent is 0.
class Dimensions {
public:
    explicit Dimensions(const Element& solid) : Dimensions(solid, solid.unit("lunit", Dimension::length)) {}
    /// For a part, such as a <zplane>, which takes the unit of its solid.
    Dimensions of(const Element& part) const { return {part, lunit_}; }

    const Element& element() const { return element_; }
    double lunit() const { return lunit_; }

    double length(const char* attribute) const {
        const double value = element_.number(attribute) * lunit_;
        if (std::fabs(value) > kMaxLength) element_.reject("{} is beyond the limit of {:g} mm", attribute, kMaxLength);
        return value;
    }
    double positive(const char* attribute) const {
        const double value = length(attribute);
        if (value < kTolerance) element_.reject("{} is {:g} mm; it must be positive", attribute, value);
        return value;
    }
    double not_negative(const char* attribute) const {
        const double value = length(attribute);
        if (value < -kTolerance) element_.reject("{} is {:g} mm; it must not be negative", attribute, value);
        return max(0.0, value);
    }
    double angle(const char* attribute) const {
        return element_.number(attribute) * element_.unit("aunit", Dimension::angle);
    }
    void require(bool holds, std::string_view rule) const {
        if (!holds) element_.reject("{}", rule);
    }

private:
    Dimensions(const Element& element, double lunit) : element_(element), lunit_(lunit) {}

    const Element& element_;
    double lunit_;
};

}  // namespace lucerna::gdml
