#include "ui/render/gl.hpp"

#include <epoxy/gl.h>

#include "core/buffer.hpp"
#include "io/assets.hpp"

namespace lucerna::ui {
namespace {

void check_gl_memory(std::size_t bytes) {
    for (GLenum error = glGetError(); error != GL_NO_ERROR; error = glGetError()) {
        if (error == GL_OUT_OF_MEMORY)
            throw OutOfMemory("OpenGL has no room for {} MB more; draw a smaller picture, or lower view.sample",
                              bytes >> 20);
    }
}

void attach_shader(GLuint program, GLenum stage, std::initializer_list<std::string_view> files) {
    std::string source = fmt::format("#version 330 core\n{}", asset("shaders/common.glsl"));
    for (const std::string_view file : files)
        source += fmt::format("#line 1\n{}", asset(fmt::format("shaders/{}", file)));
    const GLuint shader = glCreateShader(stage);
    const char* const text = source.c_str();
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    std::array<char, 2000> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program, shader);
    glDeleteShader(shader);
    if (compiled == 0) throw Error("OpenGL could not compile {}: {}", *std::rbegin(files), log.data());
}

}  // namespace

OpenGlDriver current_driver() {
    const auto ask = [](GLenum name) {
        const GLubyte* const text = glGetString(name);
        return text != nullptr ? reinterpret_cast<const char*>(text) : "an unknown device";
    };
    return {ask(GL_VENDOR), ask(GL_RENDERER)};
}

GlArray::GlArray(SharedBuffers& shared, Format format) : shared_(shared), format_(format) {
    glGenBuffers(1, &buffer_);
    glGenTextures(1, &texture_);
    reserve(256);
}

GlArray::~GlArray() {
    shared_.release(buffer_);
    glDeleteTextures(1, &texture_);
    glDeleteBuffers(1, &buffer_);
}

std::size_t GlArray::max_elements() {
    GLint most = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most);
    return std::size_t(most);
}

void GlArray::reserve(std::size_t bytes) {
    glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
    if (bytes <= capacity_) return;
    // Sharing a buffer anew is slow, so a small one gets room to grow.
    constexpr std::size_t kSmall = std::size_t{64} << 20;
    if (bytes < kSmall) bytes = std::bit_ceil(bytes);
    shared_.release(buffer_);
    capacity_ = 0;
    glBufferData(GL_TEXTURE_BUFFER, GLsizeiptr(bytes), nullptr, GL_DYNAMIC_COPY);
    check_gl_memory(bytes);
    capacity_ = bytes;
    constexpr GLenum kFormats[] = {GL_R32F, GL_RGBA32F, GL_R32UI, GL_RGBA32UI};
    glBindTexture(GL_TEXTURE_BUFFER, texture_);
    glTexBuffer(GL_TEXTURE_BUFFER, kFormats[int(format_)], buffer_);
}

void GlArray::fill(Backend& backend, std::size_t bytes, const Filler& filler) {
    if (bytes == 0) return;
    reserve(bytes);
    if (shared_.fill(buffer_, backend, filler)) return;
    Buffer<std::byte> filled(backend, bytes);
    filler(filled.data());
    if (backend.is_cuda()) return upload(filled.download());
    backend.finish();
    upload({filled.data(), bytes});
}

void GlArray::upload(std::span<const std::byte> bytes) {
    reserve(bytes.size());
    if (!bytes.empty()) glBufferSubData(GL_TEXTURE_BUFFER, 0, GLsizeiptr(bytes.size()), bytes.data());
}

std::vector<std::byte> GlArray::download(std::size_t bytes) const {
    std::vector<std::byte> contents(bytes);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
    glGetBufferSubData(GL_TEXTURE_BUFFER, 0, GLsizeiptr(bytes), contents.data());
    return contents;
}

GlImage::GlImage(Format format) : format_(format) {
    glGenTextures(1, &texture_);
    glBindTexture(GL_TEXTURE_2D, texture_);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
}

GlImage::~GlImage() { glDeleteTextures(1, &texture_); }

void GlImage::resize(int width, int height, const void* pixels) {
    if (width == width_ && height == height_ && pixels == nullptr) return;
    width_ = width;
    height_ = height;
    glBindTexture(GL_TEXTURE_2D, texture_);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, format_ == Format::bytes ? GL_RGBA8 : GL_RGBA32F, width, height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, pixels);
    check_gl_memory(held_bytes());
}

GlProgram::GlProgram(std::initializer_list<std::string_view> vertex, std::initializer_list<std::string_view> fragment)
    : program_(glCreateProgram()) {
    attach_shader(program_, GL_VERTEX_SHADER, vertex);
    attach_shader(program_, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program_);
    GLint linked = 0;
    glGetProgramiv(program_, GL_LINK_STATUS, &linked);
    std::array<char, 2000> log{};
    glGetProgramInfoLog(program_, log.size(), nullptr, log.data());
    if (linked == 0) throw Error("OpenGL could not link {}: {}", *std::rbegin(vertex), log.data());

    // Each sampler gets a unit of its own at once, since two of different types may not share one even while unused.
    use();
    GLint uniforms = 0;
    glGetProgramiv(program_, GL_ACTIVE_UNIFORMS, &uniforms);
    for (GLint i = 0; i < uniforms; ++i) {
        std::array<char, 64> name{};
        GLint size = 0;
        GLenum type = 0;
        glGetActiveUniform(program_, i, name.size(), nullptr, &size, &type, name.data());
        if (type != GL_SAMPLER_2D && type != GL_SAMPLER_BUFFER && type != GL_UNSIGNED_INT_SAMPLER_BUFFER) continue;
        const int unit = int(units_.size());
        units_[location(name.data())] = unit;
        set(name.data(), unit);
    }
}

GlProgram::~GlProgram() { glDeleteProgram(program_); }

void GlProgram::use() const { glUseProgram(program_); }

int GlProgram::location(const char* name) {
    const auto known = locations_.find(std::string_view(name));
    return known != locations_.end() ? known->second : locations_[name] = glGetUniformLocation(program_, name);
}

void GlProgram::set(const char* name, int value) { glUniform1i(location(name), value); }
void GlProgram::set(const char* name, float value) { glUniform1f(location(name), value); }
void GlProgram::set(const char* name, Vec2 value) { glUniform2f(location(name), value.x, value.y); }
void GlProgram::set(const char* name, Vec3 value) { glUniform3f(location(name), value.x, value.y, value.z); }
void GlProgram::set(const char* name, const GlArray& array) { bind(name, GL_TEXTURE_BUFFER, array.texture()); }
void GlProgram::set(const char* name, const GlImage& image) { bind(name, GL_TEXTURE_2D, image.texture()); }

void GlProgram::bind(const char* name, unsigned target, unsigned texture) {
    const auto unit = units_.find(location(name));
    if (unit == units_.end()) return;
    glActiveTexture(GL_TEXTURE0 + unit->second);
    glBindTexture(target, texture);
    glActiveTexture(GL_TEXTURE0);
}

}  // namespace lucerna::ui
