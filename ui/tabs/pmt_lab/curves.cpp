#include "ui/tabs/pmt_lab/curves.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "pmt/scan.hpp"

namespace lucerna::ui {
namespace {

using Style = LabSeries::Style;

constexpr std::array kStrong{IM_COL32(240, 140, 50, 255), IM_COL32(66, 150, 245, 255), IM_COL32(52, 190, 120, 255),
                             IM_COL32(200, 110, 230, 255), IM_COL32(232, 88, 100, 255)};
constexpr std::array kPale{IM_COL32(250, 194, 128, 255), IM_COL32(146, 194, 250, 255), IM_COL32(136, 218, 170, 255),
                           IM_COL32(222, 172, 240, 255), IM_COL32(245, 160, 168, 255)};

double degrees(double radians) { return radians * 180 / kPi; }
float cos_of(double angle) { return float(std::cos(angle * kPi / 180)); }

/// One tube's tables, on the host.
class HostTube {
public:
    explicit HostTube(const PmtCategory& tube) {
        const PmtTables tables({tube}, arena_);
        view_ = tables.view(arena_.data());
    }

    PmtWindow at(double wavelength) const { return own_window(view_, {0}, float(wavelength)); }

private:
    Arena arena_;
    PmtView view_;
};

template <class Function>
LabSeries sampled(std::string label, ImU32 colour, Style style, const std::vector<double>& x, Function function) {
    LabSeries series{std::move(label), colour, style, x, x};
    std::ranges::transform(x, series.y.begin(), std::move(function));
    return series;
}

/// A round limit a little above every point.
void fit_height(LabPlot& plot) {
    double most = 1e-3;
    for (const LabSeries& series : plot.series) most = std::max(most, std::ranges::max(series.y));
    const double step = decade_of(most) / 2;
    plot.y_range = {0, step * std::ceil(1.1 * most / step)};
}

/// The usual band, widened to take in the lab's wavelength.
DVec2 band_of(const TestStandSettings& lab) {
    return {std::min(300.0, 50 * std::floor(lab.wavelength / 50)),
            std::max(700.0, 50 * std::ceil(lab.wavelength / 50))};
}

template <class Function>
LabPlot powers_plot(const char* name, std::string title, std::vector<LabMark> marks, Function powers) {
    LabPlot plot{name, std::move(title), "Angle of incidence (deg)", "Share of the light (%)", {0, 90}, {0, 112}};
    plot.axis = LabAxis::degrees;
    std::vector<double> angles = evenly_spaced(0, 90, 361);
    for (LabMark& mark : marks) {
        if (std::isnan(mark.x)) continue;
        angles.insert(std::ranges::upper_bound(angles, mark.x), mark.x);
        plot.marks.push_back({fmt::format("{} {:.1f}°", mark.label, mark.x), mark.x});
    }
    for (std::size_t part = 0; part < 3; ++part) {
        for (const bool s : {true, false}) {
            const auto fraction = [&](double angle) {
                const PolarisedPowers both = powers(cos_of(angle));
                const Powers one = s ? both.s : both.p;
                return 100.0 * std::array{one.absorbed(), one.reflected, one.transmitted}[part];
            };
            plot.series.push_back(sampled({"ART"[part], s ? 's' : 'p'}, s ? kStrong[part] : kPale[part],
                                          s ? Style::line : Style::thin_line, angles, fraction));
        }
    }
    return plot;
}

/// The bare glass-to-vacuum angles, as seen from a medium of this index; NaN for one that it cannot reach.
std::vector<LabMark> marks_from(double medium, double glass) {
    const double brewster = glass * std::sin(std::atan(1 / glass));
    return {{"Brewster", degrees(std::asin(brewster / medium))},
            {"critical", medium > 1 ? degrees(std::asin(1 / medium)) : NAN}};
}

LabPlot index_plot(const PmtCategory& tube, LabPlot plot, const std::vector<double>& wavelengths) {
    for (std::size_t j = 0; j + 1 < tube.layers.size(); ++j) {
        const PmtLayer& layer = tube.layers[j];
        const std::size_t colour = (tube.layers.size() - 2 - j) % kStrong.size();
        plot.series.push_back(sampled(layer.name + " n", kStrong[colour], Style::line, wavelengths,
                                      [&](double nm) { return layer.n.at(kHc / nm); }));
        if (j == 0 || std::ranges::max(layer.k.y) == 0) continue;
        plot.series.push_back(sampled(layer.name + " k", kPale[colour], Style::thin_line, wavelengths,
                                      [&](double nm) { return layer.k.at(kHc / nm); }));
    }
    plot.quantity = LabQuantity::k;
    return plot;
}

/// By category: the QE scales of the detector's tubes or, if it has none of that kind, of the model's.
std::vector<std::vector<double>> scales_of(const Cathodes& cathodes) {
    const PmtSettings& model = cathodes.settings();
    std::vector<std::vector<double>> scales(model.categories.size()), listed(scales.size());
    for (const PmtTube& tube : cathodes.tubes()) {
        if (tube.category != kNone) scales[tube.category].push_back(tube.qe_scale);
    }
    for (const auto& entry : model.find(model.listed_ids())) listed[entry->category].push_back(entry->qe_scale);
    for (std::size_t i = 0; i < scales.size(); ++i) {
        if (scales[i].empty()) scales[i] = listed[i];
    }
    return scales;
}

LabPlot spread_plot(const Cathodes& cathodes, double wavelength) {
    constexpr std::size_t kBins = 50;
    std::vector<std::vector<double>> values = scales_of(cathodes);
    double least = HUGE_VAL, most = 0;
    std::size_t tubes = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        for (double& value : values[i]) {
            value *= 100 * cathodes.settings().categories[i].qe.at(kHc / wavelength);
            least = std::min(least, value);
            most = std::max(most, value);
            ++tubes;
        }
    }
    LabPlot plot{"pmt-spread", fmt::format("QE of {} tubes at {:g} nm", tubes, wavelength), "QE (%)", "Tubes"};
    plot.x_range = tubes == 0 ? DVec2{0, 100} : DVec2{0.95 * least, 1.05 * most + 0.01};
    const std::vector<double> edges = evenly_spaced(plot.x_range.x, plot.x_range.y, kBins + 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i].empty()) continue;
        LabSeries series{cathodes.settings().categories[i].name, kStrong[i % kStrong.size()], Style::filled_steps,
                         edges, std::vector<double>(edges.size())};
        for (const double value : values[i]) ++series.y[std::ranges::upper_bound(edges, value) - edges.begin() - 1];
        plot.series.push_back(std::move(series));
    }
    return plot;
}

LabPlot test_stand_plot(LabPlot plot, const std::vector<TestStandPoint>& points, double expected) {
    LabSeries series{"simulated", kStrong[0], Style::points};
    for (const TestStandPoint& point : points) {
        series.x.push_back(point.at);
        series.y.push_back(100 * point.efficiency);
        series.errors.push_back(100 * point.error);
    }
    const double margin = 0.03 * (series.x.back() - series.x.front());
    plot.x_range = {series.x.front() - margin, series.x.back() + margin};
    plot.series = {sampled("QE × CE at the apex", kMuted, Style::thin_line, series.x, [&](double) { return expected; }),
                   series};
    fit_height(plot);
    return plot;
}

}  // namespace

std::vector<LabPlot> angle_plots(const TestStandSettings& lab) {
    const HostTube tube(lab.tube);
    const PmtWindow window = tube.at(lab.wavelength);
    return {powers_plot("pmt-from-glass", fmt::format("From the glass, {:g} nm", lab.wavelength),
                        marks_from(window.glass, window.glass), [&](float c) { return window.powers(c, true); }),
            powers_plot("pmt-from-vacuum", fmt::format("From the vacuum, {:g} nm", lab.wavelength),
                        marks_from(1, window.glass), [&](float c) { return window.powers(c, false); }),
            powers_plot("pmt-from-medium",
                        fmt::format("Through the glass from n = {:g}, {:g} nm", lab.medium, lab.wavelength),
                        marks_from(lab.medium, window.glass),
                        [&](float c) { return window.powers_through_glass(float(lab.medium), c); })};
}

LabMap angle_map(const TestStandSettings& lab, MapQuantity quantity) {
    constexpr std::array kNames{"QE", "Absorbed", "Reflected", "Transmitted"};
    const HostTube tube(lab.tube);
    const DVec2 band = band_of(lab);
    LabMap map{fmt::format("{} from n = {:g}, unpolarised (%)", kNames[std::size_t(quantity)], lab.medium),
               evenly_spaced(0.5, 89.5, 90), evenly_spaced(band.x, band.y, 81)};
    for (std::size_t row = map.wavelengths.size(); row-- > 0;) {
        const PmtWindow window = tube.at(map.wavelengths[row]);
        const float conversion = window.conversion();
        for (const double angle : map.angles) {
            const Powers powers = window.powers_through_glass(float(lab.medium), cos_of(angle)).mixed(0.5f);
            const std::array fractions{powers.absorbed() * conversion, powers.absorbed(), powers.reflected,
                                       powers.transmitted};
            map.values.push_back(100.0 * fractions[std::size_t(quantity)]);
        }
    }
    return map;
}

std::vector<LabPlot> property_plots(const TestStandSettings& lab, const Scene& scene) {
    const PmtCategory& tube = lab.tube;
    const DVec2 band = band_of(lab);
    const std::vector<double> wavelengths = evenly_spaced(band.x, band.y, 401);
    const auto by_light = [&](const char* name, const char* title, const char* y_label) {
        return LabPlot{name, title, "Wavelength (nm)", y_label, band, {}, {}, {}, LabAxis::energy_ev};
    };
    LabPlot qe = by_light("pmt-qe", "Quantum efficiency", "Share of the light (%)");
    qe.series = {
        sampled("QE", kStrong[0], Style::line, wavelengths, [&](double nm) { return 100 * tube.qe.at(kHc / nm); })};

    std::vector<LabPlot> plots{qe, spread_plot(scene.cathodes(), lab.wavelength)};
    if (!tube.is_small()) {
        const HostTube tables(tube);
        plots[0].series.push_back(
            sampled("absorbed at normal incidence", kPale[0], Style::thin_line, wavelengths,
                    [&](double nm) { return 100.0 * tables.at(nm).powers(1, true).s.absorbed(); }));
        LabPlot ce{
            "pmt-ce", "Collection efficiency", "Polar angle of the hit (deg)", "Share of the electrons (%)", {0, 90}};
        ce.y_range = {0, 105};
        ce.axis = LabAxis::degrees;
        ce.series = {sampled("CE", kStrong[1], Style::line, evenly_spaced(0, 90, 181),
                             [curve = tube.ce_by_angle()](double angle) { return 100 * curve.at(angle); })};
        plots.push_back(index_plot(tube, by_light("pmt-index", "Refractive indices", "n, k"), wavelengths));
        plots.push_back(ce);
    }
    for (LabPlot& plot : plots) {
        if (plot.y_range.y == 0) fit_height(plot);
    }
    return plots;
}

std::vector<LabPlot> test_stand_plots(const TestStandSettings& lab, const TestStandResult& result) {
    const double expected = 100 * lab.tube.qe.at(kHc / lab.wavelength) * lab.tube.ce_by_angle().at(0);
    const std::string light = fmt::format("{:g} nm, in n = {:g}", lab.wavelength, lab.medium);
    LabPlot position{"pmt-test-stand-position", "A thin beam along the axis, " + light, "Beam position (mm)",
                     "Detected (%)"};
    LabPlot tilt{"pmt-test-stand-tilt", "A wide beam, " + light, "Tilt (deg)", "Detected, per frontal area (%)"};
    position.axis = LabAxis::mm;
    tilt.axis = LabAxis::degrees;
    return {test_stand_plot(position, result.by_position, expected), test_stand_plot(tilt, result.by_tilt, expected)};
}

NormalIncidence at_normal_incidence(const TestStandSettings& lab) {
    const HostTube tube(lab.tube);
    const PmtWindow window = tube.at(lab.wavelength);
    const Powers powers = window.powers(1, true).s;
    return {powers.absorbed(), powers.reflected, powers.transmitted, window.qe(), window.conversion()};
}

}  // namespace lucerna::ui
