#include "ui/model/preferences.hpp"

#include "core/error.hpp"
#include "setup/keys.hpp"
#include "ui/model/document.hpp"
#include "ui/model/recent.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kLayoutFile = "layout.toml";

void describe_tiles(Keys& keys, Tiles& tiles) {
    keys.number("left", tiles.left, {1, 1000});
    keys.number("right", tiles.right, {1, 1000});
    keys.number("bottom", tiles.bottom, {1, 1000});
    keys.number("split", tiles.split, {0, 1});
    keys.flag("show_left", tiles.show_left);
    keys.flag("show_right", tiles.show_right);
    keys.flag("show_bottom", tiles.show_bottom);
    keys.number("size_steps", tiles.size_steps, {-4, 10});
}

}  // namespace

Tiles recall_tiles() {
    Tiles tiles;
    try {
        Keys::read({}, parse_toml(text_on_disk(configuration_file(kLayoutFile)), kLayoutFile),
                   [&](Keys& keys) { describe_tiles(keys, tiles); });
    } catch (const InputError&) {
        return {};
    }
    return tiles;
}

void remember_tiles(const Tiles& tiles) {
    Tiles copy = tiles;
    write_configuration(kLayoutFile, format_toml(Keys::write({}, [&](Keys& keys) { describe_tiles(keys, copy); })));
}

}  // namespace lucerna::ui
