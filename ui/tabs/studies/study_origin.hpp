#pragma once

#include "scene/scene.hpp"
#include "setup/settings.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {

/// What a study was made from, so that its result is not taken for that of a setup that has changed since.
class StudyOrigin {
public:
    StudyOrigin() = default;
    /// A light map makes its own light, so the setup's sources do not matter to it.
    StudyOrigin(const Host& host, bool uses_sources)
        : setup_(host.setup()), uses_sources_(uses_sources), model_(host.scene()->model()) {}

    bool is_current(const Host& host) const {
        const Settings& now = host.setup();
        return model_.lock() == host.scene()->model() && now.geometry == setup_.geometry && now.scene == setup_.scene &&
               now.run.max_bounce == setup_.run.max_bounce && now.run.hit_mask == setup_.run.hit_mask &&
               now.defines == setup_.defines && now.run.seed == setup_.run.seed &&
               (!uses_sources_ || (now.source == setup_.source && now.events == setup_.events &&
                                   now.run.response == setup_.run.response));
    }

    /// Writes a line above the result if it is out of date.
    void draw_notice(const Host& host) const {
        if (is_current(host)) return;
        wrapped("The detector or the setup has changed since this was made.", kWarning);
        landmark("out of date");
    }

private:
    Settings setup_;
    bool uses_sources_ = false;
    std::weak_ptr<const Model> model_;
};

}  // namespace lucerna::ui
