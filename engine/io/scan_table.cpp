#include "io/scan_table.hpp"

#include <array>

#include <fmt/format.h>

#include "io/csv.hpp"

namespace lucerna {
namespace {

using Labels = std::vector<std::string>;

void add_block(Labels& labels, const std::string& prefix, bool has_medium, bool has_face) {
    constexpr std::array kNames{"thickness", "index", "sin",  "cos",  "rs",   "rp",   "ts",   "tp",
                                "Ms00",      "Ms01",  "Ms10", "Ms11", "Mp00", "Mp01", "Mp10", "Mp11"};
    for (std::size_t i = 0; i < kNames.size(); ++i) {
        const bool set = i >= 8 || (i < 4 ? has_medium : has_face);
        labels.push_back(set ? prefix + kNames[i] + (i == 0 ? "_nm" : "_re") : "");
        labels.push_back(set && i > 0 ? prefix + kNames[i] + "_im" : "");
    }
}

Labels layer_labels(ScanKind kind, std::size_t layers) {
    const std::array last_column{"category_number", kind == ScanKind::spec ? "qe_scale" : "ce", "qe_shape", "qe"};
    Labels labels;
    for (std::size_t j = 0; j < layers; ++j) {
        const std::string prefix = fmt::format("layer{}_", j);
        if (kind == ScanKind::ll) {
            add_block(labels, prefix, true, j + 1 < layers);
            continue;
        }
        labels.insert(labels.end(), {prefix + "n", prefix + "k"});
        if (kind == ScanKind::rindex) continue;
        labels.push_back(prefix + "thickness_nm");
        labels.emplace_back(kind != ScanKind::catspec && j < last_column.size() ? last_column[j] : "");
    }
    return labels;
}

Labels value_labels(ScanKind kind, std::size_t layers) {
    switch (kind) {
        case ScanKind::qeshape:
        case ScanKind::s_qeshape: return {"qe"};
        case ScanKind::cetheta:
        case ScanKind::cecosth: return {"ce"};
        case ScanKind::s_qescale: return {"qe_scale"};
        case ScanKind::art:
            return {"As", "Ap",      "A_mean",        "A", "Rs", "Rp", "R_mean", "R", "Ts", "Tp", "T_mean",
                    "T",  "s_share", "wavelength_nm", "q", ""};
        case ScanKind::arte: return {"A", "R_if_unabsorbed", "T_if_unabsorbed", "eta"};
        case ScanKind::atqc: return {"A", "T_if_unabsorbed", "eta", "ce"};
        case ScanKind::comp: {
            Labels labels;
            add_block(labels, "", false, true);
            return labels;
        }
        default: return layer_labels(kind, layers);
    }
}

std::string point_cells(ScanDomain domain, float x) {
    switch (domain) {
        case ScanDomain::energy: return fmt::format(",{},{:.6g}", x, kHc / x);
        case ScanDomain::theta: return fmt::format(",{},{:.6g}", x, x * 180 / kPi);
        case ScanDomain::cos_theta: return fmt::format(",{}", x);
        case ScanDomain::mu:
            return fmt::format(",{},{},{:.6g}", x, x < 0 ? "glass" : "vacuum",
                               std::acos(std::fabs(double(x))) * 180 / kPi);
        default: return "";
    }
}

}  // namespace

ScanTable::ScanTable(const Scanner& scanner, ScanKind kind, const ScanSettings& settings)
    : labels_(value_labels(kind, scanner.layers())), domain_is_last_(kind == ScanKind::rindex) {
    constexpr std::array kDomainHeadings{",energy_ev,wavelength_nm", ",theta_rad,theta_deg", ",cos_theta",
                                         ",mu,from,incidence_deg", ""};
    const ScanTraits& traits = traits_of(kind);
    const std::vector<PmtCategory>& categories = scanner.categories();
    const bool small = traits.items == ScanItems::small_tubes || traits.items == ScanItems::small_categories;
    const bool by_id = traits.items == ScanItems::tubes || traits.items == ScanItems::small_tubes;
    heading_ = std::string(by_id ? "id,category" : "category") + kDomainHeadings[std::size_t(traits.domain)];
    if (by_id) {
        const std::vector<std::uint32_t>& ids = small ? settings.small_ids : settings.ids;
        for (const PmtTube& tube : scanner.tubes(ids, small))
            items_.push_back(fmt::format("{},{}", ids[items_.size()], csv_text(categories[tube.category].name)));
    } else {
        for (const PmtCategory& category : categories) {
            if (category.is_small() == small) items_.push_back(csv_text(category.name));
        }
    }
    for (const float x : settings.points(traits.domain)) points_.push_back(point_cells(traits.domain, x));
}

std::string ScanTable::header() const {
    std::string line = heading_;
    for (const std::string& label : labels_) line += label.empty() ? "" : "," + label;
    return line + '\n';
}

std::string ScanTable::rows(std::size_t first, std::span<const float> values) const {
    const std::size_t points = points_.size(), width = labels_.size();
    std::string text;
    for (std::size_t row = 0; row < values.size() / width; ++row) {
        const std::size_t item = row / points, point = row % points;
        text += items_[first + item] + points_[point];
        for (std::size_t v = 0; v < width; ++v) {
            const float value = values[domain_is_last_ ? (item * width + v) * points + point : row * width + v];
            if (!labels_[v].empty()) fmt::format_to(std::back_inserter(text), ",{}", value);
        }
        text += '\n';
    }
    return text;
}

}  // namespace lucerna
