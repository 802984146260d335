#include "ui/tab.hpp"

namespace lucerna::ui {

std::unique_ptr<Tab> make_pmt_lab() { return nullptr; }

}  // namespace lucerna::ui
