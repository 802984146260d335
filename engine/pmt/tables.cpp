#include "pmt/tables.hpp"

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

}  // namespace

PmtTables::PmtTables(const std::vector<PmtCategory>& categories, Arena& arena) {
    CurveBuilder builder;
    std::vector<CategoryRecord> records;
    std::vector<LayerRecord> layers;
    for (const PmtCategory& category : categories) {
        records.push_back({add_curves(builder, category.qe),
                           add_curves(builder, category.ce_by_angle(), {}, kAngleShift),
                           add_curves(builder, category.ce_by_cosine(), {}, kAngleShift), std::uint32_t(layers.size()),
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
