// How the Fit tab shows a ranking and a fit.
#pragma once

#include "lucerna/fit.hpp"
#include "ui/tabs/tab.hpp"

namespace lucerna::ui {

/// Returns the key of the row that was clicked, if any.
std::optional<std::string> draw_ranking(Host& host, const Ranking& ranking);

/// A fit as far as it has gone.
struct FitCourse {
    FitResult result;
    std::vector<std::vector<FitResult::Value>> iterations;
    bool has_ended = false;
};

void draw_fit(Host& host, const FitCourse& course);

/// By sensor row, over all its bins of one measurement; NaN where it has none.
std::vector<double> pulls_by_sensor(const FitResult& result, std::size_t measurement, const Scene& scene);

}  // namespace lucerna::ui
