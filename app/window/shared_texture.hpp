// Decides whether pictures can stay on the GPU. It calls neither OpenGL nor CUDA, so that tests can play the drivers.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "app/window/interop.hpp"
#include "core/error.hpp"

namespace lucerna {

/// As glGetString names them.
struct OpenGlDriver {
    std::string vendor, renderer;
};

/// Writes a texture by interop until that first fails. It then says why, once, and never tries again.
class SharedTexture {
public:
    /// With no `interop` it declines every picture, and says nothing.
    SharedTexture(std::unique_ptr<Interop> interop, OpenGlDriver opengl, std::function<void(std::string_view)> tell)
        : interop_(std::move(interop)), opengl_(std::move(opengl)), tell_(std::move(tell)) {}
    SharedTexture(const SharedTexture&) = delete;
    SharedTexture& operator=(const SharedTexture&) = delete;
    ~SharedTexture() { release(); }

    /// Returns false if the picture must go through the host instead.
    bool write(unsigned texture, Backend& backend, const std::uint32_t* pixels, int width, int height) {
        if (!interop_ || !backend.is_cuda()) {
            release();
            return false;
        }
        try {
            if (!attached_) attach(texture, backend);
            interop_->write(backend, pixels, width, height);
            return true;
        } catch (const Error& error) {
            release();
            interop_.reset();
            excuse_ = fmt::format("Pictures go through the host: {}. They look the same, and only take longer.",
                                  error.what());
            tell_(excuse_);
            return false;
        }
    }

    /// Before the texture is deleted.
    void release() {
        if (std::exchange(attached_, false)) interop_->detach();
    }

    bool is_shared() const { return attached_; }
    /// What it told; or empty.
    const std::string& excuse() const { return excuse_; }

private:
    bool is_on_another_card() const {
        // CUDA is never asked about another maker's context.
        if (!opengl_.vendor.starts_with("NVIDIA")) return true;
        // Where the driver cannot say which cards OpenGL uses, attaching is the test.
        const std::vector<int> cards = interop_->opengl_cards();
        return !cards.empty() && std::ranges::count(cards, interop_->cuda_card()) == 0;
    }

    void attach(unsigned texture, const Backend& backend) {
        if (is_on_another_card())
            throw Error("OpenGL runs on {}, not on the {} that CUDA uses", opengl_.renderer, backend.device());
        interop_->attach(texture);
        attached_ = true;
    }

    std::unique_ptr<Interop> interop_;
    OpenGlDriver opengl_;
    std::function<void(std::string_view)> tell_;
    bool attached_ = false;
    std::string excuse_;
};

}  // namespace lucerna
