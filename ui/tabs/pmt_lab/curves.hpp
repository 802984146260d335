// What the PMT lab plots, worked out on the host with the code that transport uses.
#pragma once

#include "study/pmt_test_stand.hpp"
#include "ui/tabs/pmt_lab/plot.hpp"

namespace lucerna::ui {

enum class MapQuantity { qe, absorbed, reflected, transmitted };

/// A, R and T from the glass, from the vacuum, and from the outer medium. The tube must have films.
std::vector<LabPlot> angle_plots(const TestStandSettings& lab);
/// For unpolarised light from the outer medium.
LabMap angle_map(const TestStandSettings& lab, MapQuantity quantity);

/// n and k, QE, CE, and the spread of QE over the scene's tubes; for a small tube, those that it has.
std::vector<LabPlot> property_plots(const TestStandSettings& lab, const Scene& scene);

std::vector<LabPlot> test_stand_plots(const TestStandSettings& lab, const TestStandResult& result);

struct NormalIncidence {
    double absorbed, reflected, transmitted, qe, conversion;
};

/// From the glass. The tube must have films.
NormalIncidence at_normal_incidence(const TestStandSettings& lab);

}  // namespace lucerna::ui
