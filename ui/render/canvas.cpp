#include "ui/render/canvas.hpp"

#include <epoxy/gl.h>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "view/default_view.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

constexpr int kCornersOfLine = 6;
/// A trail is short, so it takes in only the last few steps.
constexpr int kTrailSteps = 4;

glm::vec3 to_glm(Vec3 v) { return {v.x, v.y, v.z}; }
float within_reach(float value) { return clamp(value, -kNever, kNever); }
Vec2 as_pair(Range range) { return {within_reach(range.low), within_reach(range.high)}; }

/// About the eye, which the shaders subtract more exactly than a matrix could.
glm::mat4 view_matrix(const Projection& projection) {
    return glm::lookAt(glm::vec3(0), to_glm(projection.forward), to_glm(projection.up));
}

/// Its near and far planes are not used: depth is compared in mm with that of the ray cast.
glm::mat4 projection_matrix(const Projection& projection) {
    const float x = projection.pitch * float(projection.width) / 2, y = projection.pitch * float(projection.height) / 2;
    return projection.orthographic ? glm::ortho(-x, x, -y, y) : glm::frustum(-x, x, -y, y, 1.0f, 2.0f);
}

void draw(GLenum mode, std::size_t vertices) { glDrawArrays(mode, 0, GLsizei(min<std::size_t>(vertices, INT32_MAX))); }

}  // namespace

Shaders::Shaders()
    : shade({"screen.vert"}, {"shade.frag"}),
      photons({"camera.glsl", "light.glsl", "photons.vert"}, {"stroke.frag"}),
      steps({"camera.glsl", "light.glsl", "steps.vert"}, {"stroke.frag"}),
      ends({"camera.glsl", "light.glsl", "ends.vert"}, {"stroke.frag"}),
      compose({"screen.vert"}, {"sensors.glsl", "compose.frag"}),
      small_sensors({"camera.glsl", "sensors.glsl", "small_sensors.vert"}, {"stroke.frag"}),
      marks({"camera.glsl", "marks.vert"}, {"stroke.frag"}) {}

Canvas::Canvas(Backend& backend, const std::shared_ptr<const Scene>& scene, SharedBuffers& shared, Shaders& shaders)
    : backend_(backend),
      scene_(scene),
      shaders_(shaders),
      geometry_pass_(backend, scene),
      light_(backend, shared),
      texels_(shared, GlArray::Format::uint4) {
    glGenFramebuffers(1, &framebuffer_);
    glGenVertexArrays(1, &vertex_array_);
    write_palette();
}

Canvas::~Canvas() {
    glDeleteVertexArrays(1, &vertex_array_);
    glDeleteFramebuffers(1, &framebuffer_);
}

void Canvas::paint(const Shot& shot, const Overlay& overlay, double seconds, bool shares_gpu) {
    const bool cast = geometry_pass_.advance(shot, seconds, shares_gpu);
    if (!cast && overlay == overlay_) return;
    shot_ = shot;
    const Overlay before = std::exchange(overlay_, overlay);
    if (cast) take_texels();
    light_.update(overlay);
    if (overlay.white != before.white || overlay.sensor_scale.kind != before.sensor_scale.kind) write_palette();

    glBindVertexArray(vertex_array_);
    glDisable(GL_SCISSOR_TEST);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glBlendEquation(GL_FUNC_ADD);
    if (cast || overlay.white != before.white || overlay.outlines != before.outlines || overlay.scale != before.scale)
        shade();
    add_light();
    compose();
    draw_marks();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void Canvas::take_texels() {
    const Span<const Texel> texels = geometry_pass_.texels();
    if (texels.size > GlArray::max_elements())
        throw InputError("{}x{} is too large for this OpenGL; choose a smaller picture", shot_.projection.width,
                         shot_.projection.height);
    texels_.fill(backend_, texels.size * sizeof(Texel), [&](void* memory) {
        backend_.for_each(texels.size, CopyRows<Texel>{texels, static_cast<Texel*>(memory)});
    });
    texel_projection_ = geometry_pass_.texel_projection();
    sharpness_ = shot_.projection.pitch / texel_projection_.pitch;
}

/// The rows are those that shaders/common.glsl names.
void Canvas::write_palette() {
    constexpr std::uint32_t kColumns = 1024, kRows = 5;
    std::vector<std::uint32_t> pixels(std::size_t(kColumns) * kRows);
    for (std::uint32_t i = 0; i < kColumns; ++i) {
        const float fraction = float(i) / (kColumns - 1);
        const Vec3 lights[] = {wavelength_colour(float(i)), time_colour(fraction), category_colour(i),
                               fate_colour(Fate(i % kFateCount))};
        for (std::uint32_t row = 0; row < kRows; ++row) {
            pixels[row * kColumns + i] = pack_colour(row < std::size(lights) ? on_ground(lights[row], overlay_.white)
                                                                             : overlay_.sensor_scale.colour(fraction));
        }
    }
    palette_.resize(kColumns, kRows, pixels.data());
}

void Canvas::draw_into(std::initializer_list<const GlImage*> images, int width, int height) const {
    constexpr GLenum kAttachments[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    for (std::size_t i = 0; i < std::size(kAttachments); ++i) {
        glFramebufferTexture2D(GL_FRAMEBUFFER, kAttachments[i], GL_TEXTURE_2D,
                               i < images.size() ? images.begin()[i]->texture() : 0, 0);
    }
    glDrawBuffers(GLsizei(images.size()), &kAttachments[0]);
    glViewport(0, 0, width, height);
}

void Canvas::begin(GlProgram& program) {
    const Projection& projection = shot_.projection;
    program.use();
    program.set("picture_size", Vec2{float(projection.width), float(projection.height)});
    program.set("scale", overlay_.scale);
    program.set("white", overlay_.white);
    program.set("orthographic", projection.orthographic);
    program.set("pitch", projection.pitch);
    program.set("palette", palette_);
    program.set("surfaces", surfaces_);
    // A coarse pass has the same centre as the picture, and its sides are rounded up.
    const bool coarse = sharpness_ < 1;
    const auto offset = [&](int texels, int pixels) {
        return coarse ? (float(texels) - sharpness_ * float(pixels)) / 2 : 0;
    };
    program.set("to_surfaces", Vec3{offset(texel_projection_.width, projection.width),
                                    offset(texel_projection_.height, projection.height), min(sharpness_, 1.0f)});
}

void Canvas::shade() {
    const int samples = sharpness_ > 1.5f ? 2 : 1;
    const bool slice = shot_.kind != Shot::Kind::solid;
    for (GlImage* image : {&shaded_, &surfaces_})
        image->resize(shot_.projection.width + 1, shot_.projection.height + 1);
    draw_into({&shaded_, &surfaces_}, texel_projection_.width / samples, texel_projection_.height / samples);
    glDisable(GL_BLEND);

    GlProgram& program = shaders_.shade;
    begin(program);
    program.set("texels", texels_);
    glUniform2i(program.location("texel_count"), texel_projection_.width, texel_projection_.height);
    program.set("samples", samples);
    program.set("texel_pitch", texel_projection_.pitch);
    program.set("slice", slice);
    // Coarse lines would be blots, and those of a supersampled picture are half as wide.
    const float outline = !overlay_.outlines || sharpness_ < 0.5f ? 0 : samples > 1 ? 0.62f : 0.35f;
    program.set("outline", slice ? 0.7f * min(1.0f, 2 * sharpness_) : outline);
    program.set("line_width", max(1, int(overlay_.scale * min(sharpness_, 1.0f) + 0.4f)));
    program.set("occlusion_taps", geometry_pass_.is_final() ? 32 : 6);
    const float black = solid_on_ground({}, overlay_.white).x;
    program.set("solid_tone", Vec2{solid_on_ground({1, 1, 1}, overlay_.white).x - black, black});
    draw(GL_TRIANGLES, 3);
}

Range Canvas::depth_range() const { return {shot_.projection.orthographic ? -overlay_.slab : 1e-3f, overlay_.slab}; }

void Canvas::begin_strokes(GlProgram& program, float exposure, float depth_margin) {
    const Projection& projection = shot_.projection;
    const Clip& clip = shot_.clip;
    begin(program);
    program.set("eye_high", projection.eye.hi);
    program.set("eye_low", projection.eye.lo);
    glUniformMatrix4fv(program.location("view"), 1, GL_FALSE, glm::value_ptr(view_matrix(projection)));
    glUniformMatrix4fv(program.location("projection"), 1, GL_FALSE, glm::value_ptr(projection_matrix(projection)));
    program.set("depth_range", as_pair(depth_range()));

    std::array<glm::vec4, Clip::kMaxPlanes> cuts{};
    for (int i = 0; i < clip.planes; ++i) cuts[i] = {to_glm(clip.normals[i]), clip.offsets[i]};
    glUniform4fv(program.location("cuts"), cuts.size(), glm::value_ptr(cuts[0]));
    program.set("cut_count", clip.planes);
    program.set("crop_low", clip.crops_light ? clip.low : Vec3{-kNever, -kNever, -kNever});
    program.set("crop_high", clip.crops_light ? clip.high : Vec3{kNever, kNever, kNever});
    program.set("depth_margin", depth_margin * overlay_.scale / min(sharpness_, 1.0f));
    program.set("exposure", exposure);
}

void Canvas::begin_light(GlProgram& program, const GlArray& outcomes, float depth_margin) {
    begin_strokes(program, exposure(), depth_margin);
    program.set("outcomes", outcomes);
    program.set("places", light_.places);
    program.set("states", light_.states);
    program.set("chosen", light_.chosen);
    program.set("rows", int(light_.rows));
    program.set("capacity", int(light_.capacity));
    program.set("time", overlay_.time);
    program.set("colour_by", int(overlay_.colouring.by));
    program.set("time_scale", as_pair(overlay_.colouring.times));
    const auto halves = std::bit_cast<std::array<GLuint, std::size_t{2} * kCategories>>(overlay_.colouring.histories);
    glUniform2uiv(program.location("histories"), kCategories, halves.data());
}

float Canvas::strength_among(double dots) const {
    const double crowding = max(dots, 1.0) * square(overlay_.scale) / double(shot_.projection.pixels());
    return float(overlay_.style.brightness * clamp(0.14 / std::pow(crowding, 0.37), 0.07, 1.2));
}

float Canvas::exposure() const {
    const bool moving = overlay_.style.photons && light_.chosen_count > 0;
    const double in_slab = overlay_.slab < kInfinity ? 0.15 : 1;
    return moving ? strength_among(double(chosen_tracks()) * in_slab) : 1.6f * strength_among(double(light_.end_count));
}

void Canvas::add_light() {
    const LightStyle& style = overlay_.style;
    light_sums_.resize(shot_.projection.width, shot_.projection.height);
    draw_into({&light_sums_}, shot_.projection.width, shot_.projection.height);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);

    const auto brightness = float(style.brightness);
    // Dots are bold when they are few.
    const float radius = overlay_.scale * clamp(1.7f * exposure() / brightness + 0.3f, 0.6f, 2.2f);
    const std::size_t stride = 1 + (max<std::size_t>(light_.chosen_count, 1) - 1) / max(style.lines, 1U);
    const std::size_t lines = (light_.chosen_count + stride - 1) / stride;
    const auto draw_steps = [&](int steps, float trail, float strength) {
        GlProgram& program = shaders_.steps;
        begin_light(program, light_.track_ends, 1.5f);
        program.set("stride", int(stride));
        program.set("steps", steps);
        program.set("trail", trail);
        program.set("strength", strength);
        draw(GL_TRIANGLES, lines * steps * kCornersOfLine);
    };
    const auto draw_photons = [&](bool vectors) {
        GlProgram& program = shaders_.photons;
        begin_light(program, light_.track_ends, 1.5f);
        program.set("stride", int(vectors ? stride : photon_stride()));
        program.set("dot_radius", radius);
        program.set("vector_length", vectors ? 16 * overlay_.scale : 0);
        program.set("strength", vectors ? brightness : exposure());
        vectors ? draw(GL_TRIANGLES, lines * kCornersOfLine) : draw(GL_POINTS, chosen_tracks());
    };
    if (lines > 0 && style.tracks)
        draw_steps(max(int(light_.capacity) - 1, 1), 0,
                   brightness * clamp(3.5f / std::sqrt(float(lines)), 0.02f, 0.9f));
    if (lines > 0 && style.photons) {
        draw_photons(false);
        if (style.trails && overlay_.trail > 0) draw_steps(kTrailSteps, overlay_.trail, 0.45f * brightness);
        if (style.polarisation) draw_photons(true);
    }
    if (light_.end_count == 0) return;
    GlProgram& program = shaders_.ends;
    begin_light(program, light_.ends, 4);
    program.set("time", within_reach(overlay_.ends_until));
    program.set("dot_radius", radius);
    program.set("strength", exposure());
    draw(GL_POINTS, light_.end_count);
}

void Canvas::set_sensors(GlProgram& program) {
    program.set("sensors", light_.sensors);
    program.set("arrivals", light_.arrivals);
    program.set("sensor_count", overlay_.sensors ? int(overlay_.sensors->size()) : 0);
    program.set("arrival_bins", int(light_.arrival_bins));
    program.set("arrival_span", as_pair(overlay_.span));
    program.set("sensor_time", within_reach(overlay_.ends_until));
    program.set("by_count", overlay_.sensor_scale.kind == SensorScale::Kind::count);
    program.set("sensor_scale", as_pair(overlay_.sensor_scale.range));
    program.set("picked_sensor", int(overlay_.filter.sensor));
    program.set("dark_sensor", dark_sensor_colour(overlay_.white));
}

void Canvas::compose() {
    picture_.resize(shot_.projection.width, shot_.projection.height);
    draw_into({&picture_}, shot_.projection.width, shot_.projection.height);
    glDisable(GL_BLEND);
    GlProgram& program = shaders_.compose;
    begin(program);
    set_sensors(program);
    program.set("shaded", shaded_);
    program.set("light", light_sums_);
    program.set("exposure", exposure());
    program.set("glow", !overlay_.white && shot_.kind == Shot::Kind::solid);
    draw(GL_TRIANGLES, 3);
}

void Canvas::draw_marks() {
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    if (overlay_.sensors && shot_.kind == Shot::Kind::solid) {
        begin_strokes(shaders_.small_sensors, 0, 3);
        set_sensors(shaders_.small_sensors);
        draw(GL_POINTS, overlay_.sensors->size());
    }
    if (!overlay_.marks || overlay_.marks->empty()) return;
    begin_strokes(shaders_.marks, 0, 4);
    // A particle's track or a picked photon's path is of use only whole.
    shaders_.marks.set("cut_count", 0);
    shaders_.marks.set("marks", light_.marks);
    draw(GL_TRIANGLES, overlay_.marks->size() * kCornersOfLine);
}

std::optional<std::uint32_t> Canvas::photon_at(Vec2 pixel, float reach) {
    Range depths = depth_range();
    if (shot_.kind == Shot::Kind::solid) depths.high = cast_on_host(*scene_, sensor_ties(*scene_), shot_, pixel).depth;
    return light_.nearest_photon(shot_.projection, shot_.clip, depths, pixel, reach);
}

std::size_t Canvas::held_bytes() const {
    std::size_t bytes = geometry_pass_.held_bytes() + light_.held_bytes() + texels_.held_bytes();
    for (const GlImage* image : {&shaded_, &surfaces_, &light_sums_, &picture_}) bytes += image->held_bytes();
    return bytes;
}

}  // namespace lucerna::ui
