#include "pmt/tables.hpp"

#include <algorithm>
#include <array>

#include "optics/curve_builder.hpp"
#include "pmt/settings.hpp"

namespace lucerna {
namespace {

Property as_property(const PmtCurve& curve, double shift) {
    Property property{.energies = curve.x, .values = curve.empty() ? std::vector<double>{0} : curve.y};
    for (double& x : property.energies) x += shift;
    return property;
}

Grid add_curves(CurveBuilder& builder, const PmtCurve& first, const PmtCurve& second = {}, double shift = 0) {
    const Property unused = as_property({}, 0);
    return builder.add(std::array{as_property(first, shift), as_property(second, shift), unused, unused});
}

/// `given`; or else the points of `other`, moved between angle and cosine by the falling function `convert`.
PmtCurve collection_curve(const PmtCurve& given, PmtCurve other, double (*convert)(double)) {
    if (!given.empty()) return given;
    if (other.empty()) return PmtCurve::constant(1);
    std::ranges::transform(other.x, other.x.begin(), convert);
    std::ranges::reverse(other.x);
    std::ranges::reverse(other.y);
    return other;
}

}  // namespace

PmtTables::PmtTables(const std::vector<PmtCategory>& categories, Arena& arena) {
    CurveBuilder builder;
    std::vector<CategoryRecord> records;
    std::vector<LayerRecord> layers;
    for (const PmtCategory& category : categories) {
        const PmtCurve by_angle = collection_curve(category.ce_theta, category.ce_cos,
                                                   [](double cosine) { return std::acos(cosine) * 180 / kPi; });
        const PmtCurve by_cosine = collection_curve(category.ce_cos, category.ce_theta,
                                                    [](double angle) { return std::cos(angle * kPi / 180); });
        records.push_back({add_curves(builder, category.qe), add_curves(builder, by_angle, {}, kAngleShift),
                           add_curves(builder, by_cosine, {}, kAngleShift), std::uint32_t(layers.size()),
                           category.is_small() ? 0 : std::uint32_t(category.layers.size() - 2), category.is_small(),
                           category.measured == PmtCategory::Measured::in_air});
        for (const PmtLayer& layer : category.layers)
            layers.push_back({add_curves(builder, layer.n, layer.k), float(layer.thickness)});
    }
    bins_ = arena.add(builder.bins);
    segments_ = arena.add(builder.segments);
    categories_ = arena.add(records);
    layers_ = arena.add(layers);
}

PmtView PmtTables::view(const std::byte* base) const {
    return {{bins_.in(base), segments_.in(base), {}}, categories_.in(base), layers_.in(base)};
}

}  // namespace lucerna
