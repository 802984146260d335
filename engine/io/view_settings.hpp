#pragma once

namespace lucerna {

/// What the window shows, and from where.
struct ViewSettings {
    bool operator==(const ViewSettings&) const = default;
};

}  // namespace lucerna
