#include "ui/tab.hpp"

namespace lucerna::ui {

std::unique_ptr<Tab> make_light_map_tab() { return nullptr; }
std::unique_ptr<Tab> make_sweep_tab() { return nullptr; }
std::unique_ptr<Tab> make_compare_tab() { return nullptr; }

}  // namespace lucerna::ui
