// The few OpenGL objects that the picture needs. A context must be current for as long as they live.
#pragma once

#include <initializer_list>
#include <map>
#include <span>

#include "core/math.hpp"
#include "ui/render/shared_buffers.hpp"

namespace lucerna::ui {

/// Of the current context.
OpenGlDriver current_driver();

/// An array that shaders read with texelFetch.
class GlArray {
public:
    enum class Format { float1, float4, uint1, uint4 };

    GlArray(SharedBuffers& shared, Format format);
    GlArray(const GlArray&) = delete;
    GlArray& operator=(const GlArray&) = delete;
    ~GlArray();

    /// Has the backend's kernels write it: in place if they can, and otherwise through the host. Throws OutOfMemory.
    void fill(Backend& backend, std::size_t bytes, const Filler& filler);
    void upload(std::span<const std::byte> bytes);
    std::vector<std::byte> download(std::size_t bytes) const;

    unsigned texture() const { return texture_; }
    std::size_t held_bytes() const { return capacity_; }
    /// The most elements that this OpenGL lets one have.
    static std::size_t max_elements();

private:
    void reserve(std::size_t bytes);

    SharedBuffers& shared_;
    Format format_;
    unsigned buffer_ = 0, texture_ = 0;
    std::size_t capacity_ = 0;
};

class GlImage {
public:
    enum class Format { bytes, floats };

    explicit GlImage(Format format);
    GlImage(const GlImage&) = delete;
    GlImage& operator=(const GlImage&) = delete;
    ~GlImage();

    /// `pixels` are RGBA, and may be null.
    void resize(int width, int height, const void* pixels = nullptr);
    unsigned texture() const { return texture_; }
    std::size_t held_bytes() const { return std::size_t(width_) * height_ * (format_ == Format::bytes ? 4 : 16); }

private:
    Format format_;
    unsigned texture_ = 0;
    int width_ = 0, height_ = 0;
};

/// A pair of shaders, each joined from files of shaders/. Uniforms that it lacks are ignored.
class GlProgram {
public:
    /// Throws Error, with the compiler's log.
    GlProgram(std::initializer_list<std::string_view> vertex, std::initializer_list<std::string_view> fragment);
    GlProgram(const GlProgram&) = delete;
    GlProgram& operator=(const GlProgram&) = delete;
    ~GlProgram();

    /// Before any set().
    void use() const;
    int location(const char* name);
    void set(const char* name, int value);
    void set(const char* name, bool value) { set(name, int(value)); }
    void set(const char* name, float value);
    void set(const char* name, Vec2 value);
    void set(const char* name, Vec3 value);
    void set(const char* name, const GlArray& array);
    void set(const char* name, const GlImage& image);

private:
    void bind(const char* name, unsigned target, unsigned texture);

    unsigned program_ = 0;
    std::map<std::string, int, std::less<>> locations_;
    std::map<int, int> units_;  ///< of the samplers, by location
};

}  // namespace lucerna::ui
