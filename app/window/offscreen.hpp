// OpenGL with no display.
#pragma once

#include <cstdint>
#include <vector>

namespace lucerna {

/// An OpenGL 3.3 context on an EGL device, current while it lives. The card that CUDA uses is preferred.
class EglContext {
public:
    /// Throws Error if no device gives one.
    EglContext();
    EglContext(const EglContext&) = delete;
    EglContext& operator=(const EglContext&) = delete;
    ~EglContext();

private:
    bool try_device(void* device);

    void* display_ = nullptr;
    void* context_ = nullptr;
};

/// Something to draw into.
class Framebuffer {
public:
    /// Throws InputError if it is larger than OpenGL allows.
    Framebuffer(int width, int height);
    Framebuffer(const Framebuffer&) = delete;
    Framebuffer& operator=(const Framebuffer&) = delete;
    ~Framebuffer();

    unsigned name() const { return framebuffer_; }
    int width() const { return width_; }
    int height() const { return height_; }
    /// RGBA, from the top left.
    std::vector<std::uint8_t> read() const;

private:
    unsigned framebuffer_ = 0, colour_ = 0;
    int width_, height_;
};

}  // namespace lucerna
