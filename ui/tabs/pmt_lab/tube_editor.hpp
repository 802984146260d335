// The lab's controls that make a tube of one's own.
#pragma once

#include "pmt/settings.hpp"
#include "ui/tabs/tab.hpp"

namespace lucerna::ui {

/// Its name, its curves and its films, and its file. `tube` outlives the dialogs that this opens.
void draw_tube_editor(Host& host, PmtCategory& tube);

}  // namespace lucerna::ui
