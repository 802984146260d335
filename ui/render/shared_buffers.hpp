// Decides whether data can stay on the GPU. It calls neither OpenGL nor CUDA, so that tests can play the drivers.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "ui/render/interop.hpp"

namespace lucerna::ui {

/// As glGetString names them.
struct OpenGlDriver {
    std::string vendor, renderer;
};

/// Queues the kernels that fill a buffer, given its memory on their backend.
using Filler = std::function<void(void* memory)>;

/// Fills buffers by interop until that first fails. It then says why, once, and never tries again.
class SharedBuffers {
public:
    /// With no `interop` it declines every buffer, and says nothing.
    SharedBuffers(std::unique_ptr<Interop> interop, OpenGlDriver opengl, std::function<void(std::string_view)> tell)
        : interop_(std::move(interop)), opengl_(std::move(opengl)), tell_(std::move(tell)) {}
    SharedBuffers(const SharedBuffers&) = delete;
    SharedBuffers& operator=(const SharedBuffers&) = delete;
    ~SharedBuffers() { release_all(); }

    /// Returns false if the data must go through the host instead.
    bool fill(unsigned buffer, Backend& backend, const Filler& filler) {
        shares_ = false;
        if (interop_ && backend.is_cuda()) {
            try {
                if (!attached_.contains(buffer)) attach(buffer, backend);
                filler(interop_->map(buffer, backend));
                interop_->unmap(buffer, backend);
                shares_ = true;
            } catch (const Error& error) {
                give_up(error.what());
            }
        }
        if (!shares_) release(buffer);
        return shares_;
    }

    /// Before the buffer is resized or deleted.
    void release(unsigned buffer) {
        if (attached_.erase(buffer) > 0) interop_->detach(buffer);
    }

    /// "interop" or "copy": how the last buffer was filled.
    const char* route() const { return shares_ ? "interop" : "copy"; }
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

    void attach(unsigned buffer, const Backend& backend) {
        if (attached_.empty() && is_on_another_card())
            throw Error("OpenGL runs on {}, not on the {} that CUDA uses", opengl_.renderer, backend.device());
        interop_->attach(buffer);
        attached_.insert(buffer);
    }

    void release_all() {
        while (!attached_.empty()) release(*attached_.begin());
    }

    void give_up(std::string_view cause) {
        release_all();
        interop_.reset();
        excuse_ = fmt::format("Pictures go through the host: {}. They look the same, and only take longer.", cause);
        tell_(excuse_);
    }

    std::unique_ptr<Interop> interop_;
    OpenGlDriver opengl_;
    std::function<void(std::string_view)> tell_;
    std::set<unsigned> attached_;
    bool shares_ = false;
    std::string excuse_;
};

}  // namespace lucerna::ui
