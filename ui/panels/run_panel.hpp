#pragma once

#include "ui/model/workbench.hpp"
#include "ui/panels/histogram.hpp"

namespace lucerna::ui {

/// Goes through the events of a stored run.
class RunPanel {
public:
    /// The workbench has a run open.
    void draw(Workbench& workbench);
    /// To the next event or the one before.
    static void step(Workbench& workbench, int by);

private:
    void draw_buttons(Workbench& workbench);

    Histogram histogram_{{"hits_per_event", "Hits per event", "Hits in an event", "", "Events"}};
    std::weak_ptr<const StoredRun> run_;
    std::vector<std::uint64_t> counts_;
    double width_ = 1;
    std::uint64_t edition_ = 0;
    std::string typed_;
};

}  // namespace lucerna::ui
