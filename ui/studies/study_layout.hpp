#pragma once

#include <functional>

#include "ui/tab.hpp"

namespace lucerna::ui {

/// A column of controls, and the results beside it.
void draw_study(const std::function<void()>& form, const std::function<void()>& results);

/// The button that starts the work of that name, or stops it while it runs. Returns whether to start.
bool start_or_stop(Host& host, const std::string& work, const char* label);

}  // namespace lucerna::ui
