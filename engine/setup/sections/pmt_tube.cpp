// The physical keys of a PMT category, in a setup or in a tube's own file.
#include "setup/sections/pmt_tube.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/assets.hpp"
#include "io/lab_table.hpp"
#include "setup/tubes.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

constexpr KeyRange kThickness{0, kThickestFilm};
constexpr double kUsualGlass = 1.48;

/// Reads { file = "qe.csv", column = "..." }, if that is what was given.
bool read_from_file(Keys& keys, Keys::Name name, PmtCurve& curve, LabAxis axis, LabQuantity quantity) {
    const Value* given = keys.reading() ? keys.exchange(name, {}) : nullptr;
    if (given == nullptr || given->find("file") == nullptr) return false;
    fs::path file;
    std::string column;
    keys.read_within(name, *given, [&](Keys& parts) {
        parts.path("file", file);
        parts.text("column", column);
    });
    curve = read_lab_curve(file, axis, quantity, column);
    return true;
}

void describe_by_light(Keys& keys, Keys::Name name, PmtCurve& curve, LabQuantity quantity) {
    const ValueLimits limits = limits_of(quantity);
    if (!read_from_file(keys, name, curve, LabAxis::energy_ev, quantity))
        keys.curve(name, curve.x, curve.y, {limits.least, limits.most});
}

void describe_by_angle(Keys& keys, Keys::Name name, PmtCurve& curve, LabAxis axis) {
    if (read_from_file(keys, name, curve, axis, LabQuantity::ce)) return;
    const char* const abscissa = axis == LabAxis::degrees ? "theta_deg" : "cos_theta";
    const auto describe = [&](Keys& parts) {
        parts.numbers(abscissa, curve.x, axis == LabAxis::degrees ? KeyRange{0, 180.001} : KeyRange{-1.001, 1.001});
        parts.numbers("value", curve.y, {0, 1});
    };
    Value current = curve.x.empty() ? curve_value({}, curve.y) : Keys::write(keys.context(), describe);
    current.on_one_line = true;
    const Value* given = keys.exchange(name, std::move(current));
    if (given == nullptr) return;
    curve = {};
    if (!given->is(Value::Type::table)) {
        curve.y = {keys.as_number(name, *given, {0, 1})};
        return;
    }
    keys.read_within(name, *given, describe);
    if (!std::ranges::is_sorted(curve.x)) {
        std::ranges::reverse(curve.x);
        std::ranges::reverse(curve.y);
    }
    if (curve.x.empty() || curve.x.size() != curve.y.size() || !std::ranges::is_sorted(curve.x))
        keys.fail(name, fmt::format("needs lists {} and value of one length, in order of angle", abscissa));
}

void describe_film(Keys& keys, PmtLayer& film) {
    const bool fresh = film.n.empty();
    keys.text("name", film.name);
    keys.number("thickness", film.thickness, kThickness, "nm");
    describe_by_light(keys, "n", film.n, LabQuantity::n);
    describe_by_light(keys, "k", film.k, LabQuantity::k);
    for (const char* key : {"n", "thickness"}) {
        if (keys.reading() && fresh && !keys.given(key)) keys.defer_failure(key, "is missing; a film needs one");
    }
}

/// Whether they differ at most in thickness.
bool same_films(const std::vector<PmtLayer>& a, const std::vector<PmtLayer>& b) {
    if (a.size() != b.size()) return false;
    for (std::size_t i = 1; i + 1 < a.size(); ++i) {
        if (a[i].name != b[i].name || a[i].n != b[i].n || a[i].k != b[i].k) return false;
    }
    return true;
}

void describe_layers(Keys& keys, std::vector<PmtLayer>& layers, const std::vector<PmtLayer>& base) {
    const bool inherited = same_films(layers, base);
    if (keys.reading() || base.empty() || layers.front().n != base.front().n)
        describe_by_light(keys, "glass", layers.front().n, LabQuantity::n);

    std::vector<PmtLayer> films(layers.begin() + 1, layers.end() - 1);
    if (keys.reading() || !inherited) keys.tables("film", films, describe_film, {.n = {}}, &PmtLayer::name);
    for (std::size_t i = 0; i < films.size(); ++i) {
        if (films[i].name.empty()) films[i].name = fmt::format("film{}", i + 1);
        if (keys.reading() && std::ranges::count(films, films[i].name, &PmtLayer::name) > 1)
            keys.fail("film", fmt::format("has two named '{}'; give each its own name", films[i].name));
    }
    if (keys.reading() || inherited) {
        keys.table("thickness", [&](Keys& each) {
            for (PmtLayer& film : films) each.number(film.name, film.thickness, kThickness, "nm");
        });
    }
    layers.erase(layers.begin() + 1, layers.end() - 1);
    layers.insert(layers.begin() + 1, films.begin(), films.end());
}

void describe_optics(Keys& keys, PmtCategory& category, const PmtCategory& base) {
    const auto differs = [&](auto member) { return keys.reading() || category.*member != base.*member; };
    if (differs(&PmtCategory::measured)) keys.choice("qe_measured", category.measured, {"cathode", "air"});
    if (differs(&PmtCategory::ce_theta) || differs(&PmtCategory::ce_cos)) {
        describe_by_angle(keys, "ce_theta", category.ce_theta, LabAxis::degrees);
        describe_by_angle(keys, "ce_cos", category.ce_cos, LabAxis::cosine);
    }
    // One of the two, given alone, stands for both.
    if (keys.given("ce_cos") && !keys.given("ce_theta")) category.ce_theta = {};
    if (keys.given("ce_theta") && !keys.given("ce_cos")) category.ce_cos = {};
    describe_layers(keys, category.layers, base.layers);
}

void describe_physics(Keys& keys, PmtCategory& category, const PmtCategory& base) {
    if (keys.reading() || category.note != base.note) keys.text("note", category.note);
    bool small = category.is_small() && !category.qe.empty();
    if (keys.reading() || small != (base.is_small() && !base.qe.empty())) keys.flag("small", small);
    if (keys.reading() || category.qe != base.qe) describe_by_light(keys, "qe", category.qe, LabQuantity::qe);

    if (small) {
        category = {category.name, category.tube,     category.note,     {}, category.qe, {}, {}, {},
                    category.ids,  category.qe_scale, category.qe_spread};
        for (const char* key : {"qe_measured", "ce_theta", "ce_cos", "glass", "film", "thickness"})
            keys.refuse(key, "has no effect on a small tube, which has only a QE");
    } else {
        if (category.layers.empty()) category.layers = {{"glass", PmtCurve::constant(kUsualGlass)}, {"vacuum"}};
        describe_optics(keys, category, base);
    }
    if (!keys.reading()) return;
    if (category.qe.empty()) keys.defer_failure("qe", R"(is missing; give one, or start from a tube = "r12860")");
    if (category.layers.size() == 2)
        keys.defer_failure("film", "is missing; give the films, or start from a tube, or write small = true");
}

PmtCategory parse_tube(std::string_view text, const fs::path& file) {
    PmtCategory tube{.name = file.stem()};
    Keys::read({file.parent_path()}, parse_toml(text, file), [&](Keys& keys) { describe_physics(keys, tube, {}); });
    return tube;
}

const PmtCategory* find_built_in(const std::string& name) {
    const auto found = std::ranges::find(built_in_tubes(), lower_case(name), &PmtCategory::tube);
    return found != built_in_tubes().end() ? &*found : nullptr;
}

PmtCategory given_tube(Keys& keys, const std::string& name) {
    if (lower_case(name).ends_with(".toml")) {
        fs::path file;
        keys.path("tube", file);
        return read_tube(file);
    }
    if (const PmtCategory* tube = find_built_in(name)) return *tube;
    std::vector<std::string> names;
    for (const PmtCategory& tube : built_in_tubes()) names.push_back(tube.name);
    keys.fail("tube", fmt::format("cannot be '{}', which is neither built in nor a .toml file; {}", name,
                                  suggest(name, names)));
}

}  // namespace

void describe_tube(Keys& keys, PmtCategory& category) {
    std::string name = category.tube;
    keys.text("tube", name);
    if (keys.given("tube")) {
        PmtCategory chosen = given_tube(keys, name);
        if (!category.name.empty()) chosen.name = category.name;
        chosen.ids = category.ids;
        chosen.qe_scale = category.qe_scale;
        chosen.qe_spread = category.qe_spread;
        category = std::move(chosen);
    }
    const PmtCategory* base = find_built_in(category.tube);
    describe_physics(keys, category, base != nullptr ? *base : PmtCategory{});
}

const std::vector<PmtCategory>& built_in_tubes() {
    static const std::vector<PmtCategory> all = [] {
        std::vector<PmtCategory> tubes;
        for (const Asset& file : assets()) {
            if (!file.name.starts_with("assets/pmt/") || !file.name.ends_with(".toml")) continue;
            PmtCategory& tube = tubes.emplace_back(parse_tube(file.bytes, file.name));
            tube.tube = tube.name;
        }
        return tubes;
    }();
    return all;
}

PmtCategory read_tube(const fs::path& file) { return parse_tube(read_file_or_example(file), file); }

std::string to_toml(PmtCategory tube) {
    tube.note = provenance_of(tube);
    return format_toml(Keys::write({}, [&](Keys& keys) { describe_physics(keys, tube, {}); }));
}

std::string provenance_of(const PmtCategory& tube) {
    const auto physics = [](const PmtCategory& of) {
        return std::tie(of.layers, of.qe, of.measured, of.ce_theta, of.ce_cos);
    };
    const auto base = std::ranges::find(built_in_tubes(), tube.note, &PmtCategory::note);
    if (base == built_in_tubes().end() || physics(*base) == physics(tube)) return tube.note;
    return fmt::format("Changed from the built-in {}.", base->name);
}

const PmtCategory& default_tube() { return *find_built_in("r12860"); }

}  // namespace lucerna
