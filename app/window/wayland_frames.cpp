// GLFW loads Wayland's library only on Wayland, and so does this file, so that the program starts without it.
#include "app/window/wayland_frames.hpp"

#include <dlfcn.h>
#include <epoxy/gl.h>
// It must come after epoxy.
#include <GLFW/glfw3.h>

#include <cstdint>

namespace lucerna {
namespace {

constexpr double kUnseenSeconds = 0.5;
/// The numbers of wl_surface.frame and wl_surface.commit in the protocol.
constexpr std::uint32_t kFrameRequest = 3, kCommitRequest = 6;

template <class Function>
Function* function_in(void* library, const char* name) {
    return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

WaylandFrames::WaylandFrames(GLFWwindow* window) {
    if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) return;
    library_ = dlopen("libwayland-client.so.0", RTLD_LAZY);
    auto* const surface_of = function_in<void*(GLFWwindow*)>(RTLD_DEFAULT, "glfwGetWaylandWindow");
    if (library_ != nullptr && surface_of != nullptr) surface_ = surface_of(window);
}

WaylandFrames::~WaylandFrames() {
    forget_request();
    if (library_ != nullptr) dlclose(library_);
}

void WaylandFrames::forget_request() {
    if (callback_ != nullptr) function_in<void(void*)>(library_, "wl_proxy_destroy")(callback_);
    callback_ = nullptr;
}

void WaylandFrames::request() {
    if (surface_ == nullptr || callback_ != nullptr) return;
    using Done = void (*)(void* self, void* callback, std::uint32_t time);
    static const Done kListener = [](void* self, void*, std::uint32_t) {
        static_cast<WaylandFrames*>(self)->forget_request();
    };
    callback_ = function_in<void*(void*, std::uint32_t, const void*, ...)>(library_, "wl_proxy_marshal_constructor")(
        surface_, kFrameRequest, dlsym(library_, "wl_callback_interface"), nullptr);
    if (callback_ != nullptr)
        function_in<int(void*, const Done*, void*)>(library_, "wl_proxy_add_listener")(callback_, &kListener, this);
    // GLFW may skip a swap while the window is unseen, so the request must not wait for the next.
    function_in<void(void*, std::uint32_t, ...)>(library_, "wl_proxy_marshal")(surface_, kCommitRequest);
    waiting_ = {};
}

bool WaylandFrames::is_unseen() const { return callback_ != nullptr && waiting_.seconds() > kUnseenSeconds; }

}  // namespace lucerna
