#pragma once

#include <set>

#include "ui/panels/panels.hpp"

namespace lucerna::ui {

/// The tree of logical volumes. Copies of one volume in a mother share a row, and only the rows in sight are drawn,
/// so it stays quick however many placements there are.
class VolumePanel {
public:
    void draw(Workbench& workbench);

private:
    using Placements = std::vector<std::uint32_t>;
    struct Row {
        std::uint32_t volume;
        double copies;
        std::optional<Placements> path;  ///< to the first copy; absent among the results of a search
    };

    void list_rows(const LoadedScene& loaded);
    void add_rows(const LoadedScene& loaded, Row row);
    void draw_row(Workbench& workbench, const Row& row);

    std::weak_ptr<const Model> model_;
    std::string search_;
    std::set<Placements> open_;
    std::vector<Row> rows_;
    bool stale_ = true;
};

/// The opacity of a volume, as a line of a form.
void draw_opacity(Workbench& workbench, std::uint32_t volume);

}  // namespace lucerna::ui
