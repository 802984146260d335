#pragma once

#include "app/window/interop.hpp"
#include "ui/views/viewport.hpp"

namespace lucerna {

/// Puts pictures in one OpenGL texture: by interop where it can be had, and otherwise through the host.
class GlScreen final : public ui::Screen {
public:
    explicit GlScreen(bool allow_interop) : allow_interop_(allow_interop) {}
    ~GlScreen() override { release(); }

    ImTextureID show(Backend& backend, const Buffer<std::uint32_t>& picture, int width, int height) override;
    const char* route() const override { return shared_ ? "interop" : "copy"; }

private:
    void release();
    void make_texture(int width, int height);
    bool try_interop(Backend& backend, const Buffer<std::uint32_t>& picture);

    bool allow_interop_;
    unsigned texture_ = 0;
    int width_ = 0, height_ = 0;
    std::shared_ptr<SharedTexture> shared_;
    std::vector<std::uint32_t> staging_;
};

}  // namespace lucerna
