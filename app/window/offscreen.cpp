#include "app/window/offscreen.hpp"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <algorithm>

#include "core/error.hpp"

namespace lucerna {
namespace {

bool is_cuda_card(EGLDeviceEXT device) {
    EGLAttrib card = -1;
    return epoxy_extension_in_string(eglQueryDeviceStringEXT(device, EGL_EXTENSIONS), "EGL_NV_device_cuda") &&
           eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &card) == EGL_TRUE && card == 0;
}

std::vector<EGLDeviceEXT> list_devices() {
    const char* const extensions = epoxy_has_egl() ? eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS) : nullptr;
    if (extensions == nullptr || !epoxy_extension_in_string(extensions, "EGL_EXT_platform_device")) return {};
    constexpr int kMaxDevices = 64;
    std::vector<EGLDeviceEXT> devices(kMaxDevices);
    EGLint count = 0;
    eglQueryDevicesEXT(kMaxDevices, devices.data(), &count);
    devices.resize(count);
    std::ranges::stable_partition(devices, is_cuda_card);
    return devices;
}

}  // namespace

EglContext::EglContext() {
    if (std::ranges::none_of(list_devices(), [this](void* device) { return try_device(device); })) {
        throw Error(
            "no OpenGL is to be had without a display; install the EGL part of the NVIDIA driver, or Mesa's "
            "(libegl-mesa0)");
    }
}

bool EglContext::try_device(void* device) {
    display_ = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (display_ == EGL_NO_DISPLAY || eglInitialize(display_, nullptr, nullptr) != EGL_TRUE) return false;
    const EGLint wishes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    const EGLint version[] = {
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint configs = 0;
    if (eglBindAPI(EGL_OPENGL_API) == EGL_TRUE && eglChooseConfig(display_, wishes, &config, 1, &configs) == EGL_TRUE &&
        configs > 0) {
        context_ = eglCreateContext(display_, config, EGL_NO_CONTEXT, version);
        if (context_ != EGL_NO_CONTEXT &&
            eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE)
            return true;
    }
    eglTerminate(display_);
    return false;
}

EglContext::~EglContext() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
    eglTerminate(display_);
}

Framebuffer::Framebuffer(int width, int height) : width_(width), height_(height) {
    GLint most = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &most);
    if (std::max(width, height) > most)
        throw InputError("{}x{} is too large; this OpenGL draws at most {} pixels a side", width, height, most);
    glGenRenderbuffers(1, &colour_);
    glBindRenderbuffer(GL_RENDERBUFFER, colour_);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glGenFramebuffers(1, &framebuffer_);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colour_);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return;
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteRenderbuffers(1, &colour_);
    throw Error("OpenGL has no room for a picture of {}x{}; choose a smaller one", width, height);
}

Framebuffer::~Framebuffer() {
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteRenderbuffers(1, &colour_);
}

std::vector<std::uint8_t> Framebuffer::read() const {
    const std::ptrdiff_t row = std::ptrdiff_t(width_) * 4;
    std::vector<std::uint8_t> pixels(row * height_);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    for (int y = 0; y < height_ / 2; ++y)
        std::swap_ranges(pixels.begin() + y * row, pixels.begin() + (y + 1) * row, pixels.end() - (y + 1) * row);
    return pixels;
}

}  // namespace lucerna
