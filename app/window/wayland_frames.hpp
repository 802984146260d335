#pragma once

#include "core/stopwatch.hpp"

struct GLFWwindow;

namespace lucerna {

/// Wayland never tells a window that it is minimised or covered. The compositor only stops asking for frames, and
/// this notices that. On X11 it does nothing.
class WaylandFrames {
public:
    explicit WaylandFrames(GLFWwindow* window);
    WaylandFrames(const WaylandFrames&) = delete;
    WaylandFrames& operator=(const WaylandFrames&) = delete;
    ~WaylandFrames();

    /// Call after the buffers are swapped. Asks to be told when the compositor wants another frame.
    void request();
    /// Whether a frame has waited so long that nobody can be looking at the window.
    bool is_unseen() const;

private:
    void forget_request();

    void* library_ = nullptr;
    void* surface_ = nullptr;
    void* callback_ = nullptr;
    Stopwatch waiting_;
};

}  // namespace lucerna
