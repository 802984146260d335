#include "app/window/gl_screen.hpp"

#include <epoxy/gl.h>

#include "app/console.hpp"

namespace lucerna {

void GlScreen::release() {
    shared_.reset();
    if (texture_ != 0) glDeleteTextures(1, &texture_);
    texture_ = 0;
}

void GlScreen::make_texture(int width, int height) {
    release();
    glGenTextures(1, &texture_);
    glBindTexture(GL_TEXTURE_2D, texture_);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glBindTexture(GL_TEXTURE_2D, 0);
    width_ = width;
    height_ = height;
}

bool GlScreen::try_interop([[maybe_unused]] Backend& backend, [[maybe_unused]] const Buffer<std::uint32_t>& picture) {
#ifdef LUCERNA_CUDA
    if (allow_interop_ && backend.is_cuda()) {
        try {
            const std::string_view vendor = shared_ ? "NVIDIA" : reinterpret_cast<const char*>(glGetString(GL_VENDOR));
            if (!vendor.starts_with("NVIDIA")) throw Error("OpenGL is by {}", vendor);
            if (!shared_) shared_ = std::make_shared<SharedTexture>(texture_);
            shared_->write(backend, picture.data(), width_, height_);
            return true;
        } catch (const Error& error) {
            report(fmt::format("Pictures go through the host: {}", error.what()));
            allow_interop_ = false;
        }
    }
#endif
    shared_.reset();
    return false;
}

ImTextureID GlScreen::show(Backend& backend, const Buffer<std::uint32_t>& picture, int width, int height) {
    if (texture_ == 0 || width != width_ || height != height_) make_texture(width, height);
    if (try_interop(backend, picture)) return texture_;

    const std::uint32_t* pixels = picture.data();
    if (backend.is_cuda()) {
        staging_.resize(picture.size());
        backend.copy(staging_.data(), picture.data(), picture.size() * sizeof(std::uint32_t));
        pixels = staging_.data();
    }
    backend.finish();
    glBindTexture(GL_TEXTURE_2D, texture_);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return texture_;
}

}  // namespace lucerna
