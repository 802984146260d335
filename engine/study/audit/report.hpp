// An audit as text for people, and as JSON for scripts.
#pragma once

#include "study/audit/audit.hpp"

namespace lucerna {

/// Unless `everything` is asked for, long lists are cut short, and the text says by how much.
std::string audit_text(const Scene& scene, const Audit& audit, bool everything);

std::string audit_json(const Scene& scene, const Audit& audit);

}  // namespace lucerna
