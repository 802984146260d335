#pragma once

#include "app/window/shared_texture.hpp"
#include "ui/render/viewport.hpp"

namespace lucerna {

/// Puts pictures in one OpenGL texture: by interop where it can be had, and otherwise through the host.
class GlScreen final : public ui::Screen {
public:
    /// An OpenGL context must be current for as long as it lives.
    explicit GlScreen(bool allow_interop);
    ~GlScreen() override { release(); }

    ImTextureID show(Backend& backend, const Buffer<std::uint32_t>& picture, int width, int height) override;
    const char* route() const override { return shared_.is_shared() ? "interop" : "copy"; }
    std::string excuse() const override { return shared_.excuse(); }

private:
    void release();
    void make_texture(int width, int height);

    unsigned texture_ = 0;
    int width_ = 0, height_ = 0;
    SharedTexture shared_;
    std::vector<std::uint32_t> staging_;
};

}  // namespace lucerna
