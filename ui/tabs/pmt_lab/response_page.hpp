// The lab's page of what a photoelectron becomes: its charge, its time and its pulse.
#pragma once

#include <map>

#include "pmt/response_settings.hpp"
#include "ui/tabs/pmt_lab/plot.hpp"

namespace lucerna::ui {

class ResponsePage {
public:
    void draw_controls(Host& host);
    void draw_plots(Host& host);

private:
    void draw_choice(const Host& host);
    void draw_numbers();
    void draw_overlay_button(Host& host);

    std::optional<ResponseGroup> group_, plotted_;
    std::optional<std::size_t> place_;  ///< among the setup's groups, if it came from there
    std::vector<LabPlot> plots_;
    std::string problem_;
    std::map<std::string, MeasuredCurve> measured_;  ///< by the name of the plot
};

}  // namespace lucerna::ui
