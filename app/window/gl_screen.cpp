#include "app/window/gl_screen.hpp"

#include <epoxy/gl.h>

#include "app/console.hpp"

namespace lucerna {
namespace {

std::unique_ptr<Interop> interop_if([[maybe_unused]] bool allowed) {
#ifdef LUCERNA_CUDA
    if (allowed) return make_cuda_interop();
#endif
    return nullptr;
}

OpenGlDriver current_driver() {
    const auto ask = [](GLenum name) {
        const GLubyte* const text = glGetString(name);
        return text != nullptr ? reinterpret_cast<const char*>(text) : "an unknown device";
    };
    return {ask(GL_VENDOR), ask(GL_RENDERER)};
}

}  // namespace

GlScreen::GlScreen(bool allow_interop) : shared_(interop_if(allow_interop), current_driver(), report) {}

void GlScreen::release() {
    shared_.release();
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

ImTextureID GlScreen::show(Backend& backend, const Buffer<std::uint32_t>& picture, int width, int height) {
    if (texture_ == 0 || width != width_ || height != height_) make_texture(width, height);
    if (shared_.write(texture_, backend, picture.data(), width, height)) return texture_;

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
