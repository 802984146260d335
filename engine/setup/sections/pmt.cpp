// [pmt] and [[pmt.category]].
#include <algorithm>

#include "core/error.hpp"
#include "io/lab_table.hpp"
#include "io/opticks/pmt_folder.hpp"
#include "setup/sections/pmt_tube.hpp"
#include "setup/sections/sections.hpp"
#include "setup/tubes.hpp"

namespace lucerna {
namespace {

/// A text such as "0-99,120", a number, or a list of either.
void describe_ids(Keys& keys, std::vector<IdRange>& ids) {
    const Value* given = keys.exchange("ids", ids.empty() ? Value{} : text_value(format_ids(ids)));
    if (given == nullptr) return;
    std::string text;
    for (const Value& item : given->is(Value::Type::list) ? std::span(given->items) : std::span(given, 1))
        text += (text.empty() ? "" : ",") + (item.is(Value::Type::number) ? item.text : keys.as_text("ids", item));
    try {
        ids = parse_ids(text);
    } catch (const InputError& error) {
        keys.fail("ids", fmt::format("is wrong: {}", error.what()));
    }
}

void describe_category(Keys& keys, PmtCategory& category) {
    keys.text("name", category.name);
    describe_ids(keys, category.ids);
    keys.number("qe_scale", category.qe_scale, {0, 10});
    keys.number("qe_spread", category.qe_spread, {0, 1});
    describe_tube(keys, category);
}

/// "+z" and the like, or a vector.
void describe_front(Keys& keys, DVec3& front) {
    const Value* given = keys.reading() ? keys.exchange("front", {}) : nullptr;
    if (given != nullptr && given->is(Value::Type::text)) {
        std::size_t axis = 0;
        keys.choice("front", axis, {"+x", "+y", "+z", "-x", "-y", "-z", "x", "y", "z"});
        front = {};
        front[int(axis % 3)] = axis / 3 == 1 ? -1 : 1;
        return;
    }
    keys.vector("front", front);
    if (given != nullptr && !(length(front) > 1e-9))
        keys.fail("front", R"(has no direction; write "+z", for instance)");
}

void check_ids(Keys& keys, const PmtSettings& model) {
    std::vector<std::uint32_t> owners;
    for (std::uint32_t i = 0; i < model.categories.size(); ++i) {
        for (const std::uint32_t id : expand_ids(model.categories[i].ids)) {
            if (id >= owners.size()) owners.resize(id + 1, kNone);
            if (owners[id] != kNone && owners[id] != i) {
                keys.fail("category", fmt::format("gives the id {} to both '{}' and '{}'; give it to one", id,
                                                  model.categories[owners[id]].name, model.categories[i].name));
            }
            owners[id] = i;
        }
    }
}

/// Opticks' folders hold a k for the glass and an index for the vacuum. Only the rindex scan shows them; they have no
/// keys.
void keep_unused_indices(const PmtCategory& from, PmtCategory& to) {
    if (from.is_small() || to.is_small()) return;
    to.layers.front().k = from.layers.front().k;
    to.layers.back() = from.layers.back();
}

void describe_categories(Keys& keys, PmtSettings& model) {
    const std::vector<PmtCategory> earlier = model.categories;
    const std::size_t before = earlier.size();
    PmtCategory fresh;
    if (keys.context().one_key && keys.given("category")) {
        // So that --set alone can change the tube that a setup without categories uses.
        fresh = default_tube();
        if (model.categories.empty()) model.categories = {fresh};
        fresh.name.clear();
    }
    keys.tables("category", model.categories, describe_category, fresh, &PmtCategory::name);
    if (!keys.reading()) return;

    std::vector<PmtCategory>& categories = model.categories;
    if (!model.table.empty() && categories.size() != before &&
        (!keys.context().one_key || categories.size() < before)) {
        keys.fail("category", fmt::format("occurs {} times, and the table of tubes needs {}; give them all, in order",
                                          categories.size(), before));
    }
    if (categories.empty() && (!model.surfaces.empty() || !model.volumes.empty() || keys.given("tubes")))
        categories = {default_tube()};
    for (std::size_t i = 0; i < categories.size(); ++i) {
        if (keys.given("opticks") && i < before) keep_unused_indices(earlier[i], categories[i]);
        if (categories[i].name.empty()) categories[i].name = fmt::format("category{}", i);
        if (std::ranges::count(categories, categories[i].name, &PmtCategory::name) > 1)
            keys.fail("category", fmt::format("has two named '{}'; give each its own name", categories[i].name));
    }
    // After one --set, another may still move the other category's ids.
    if (!keys.context().one_key) check_ids(keys, model);
}

}  // namespace

void describe_pmt(Keys& keys, SceneSettings& scene) {
    PmtSettings& model = scene.pmt;
    if (!keys.reading() && model == PmtSettings{}) return;
    keys.flag("enabled", model.enabled);
    keys.text("surfaces", model.surfaces);
    keys.text("volumes", model.volumes);
    describe_front(keys, model.front);
    keys.number("back_reflectivity", model.back_reflectivity, {0, 1});

    keys.path("opticks", model.opticks);
    keys.path("tubes", model.tubes);
    if (keys.given("opticks") || keys.given("tubes")) model.table.clear();
    if (keys.given("opticks") && !keys.given("tubes")) model.tubes.clear();
    if (keys.given("opticks") && !model.opticks.empty()) {
        PmtSettings read = read_opticks_pmts(model.opticks);
        model.categories = std::move(read.categories);
        model.table = std::move(read.table);
    }
    describe_categories(keys, model);
    if (keys.given("tubes") && !model.tubes.empty()) model.table = read_tube_table(model.tubes, model.categories);
}

}  // namespace lucerna
