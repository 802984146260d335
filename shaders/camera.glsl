// From the detector to the picture, for the vertex shaders of light and marks.

uniform vec3 eye_high, eye_low;  // their sum is the eye, more exactly than one float could give it
uniform mat4 view;               // a rotation
uniform mat4 projection;
uniform vec2 depth_range;  // mm; only what lies within is drawn

out vec3 world;
out float depth;
flat out vec2 centre;        // of a dot, in pixels
noperspective out float aside;  // from the middle of a line, in pixels
flat out float radius;       // of a dot, or half the width of a line
out vec4 paint;              // a colour, and how strongly it shows

vec3 to_view(vec3 point) { return mat3(view) * ((point - eye_high) - eye_low); }

// The picture's top row is OpenGL's first, and depth is tested against the ray cast by the fragment shader.
vec4 to_clip(vec3 seen) { return projection * vec4(seen, 1.0) * vec4(1.0, -1.0, 0.0, 1.0); }

vec2 to_pixel(vec4 clip) { return (clip.xy / clip.w * 0.5 + 0.5) * picture_size; }

void emit_nothing() {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    gl_PointSize = 1.0;
}

void emit_dot(vec3 point, float pixels) {
    vec3 seen = to_view(point);
    world = point;
    depth = -seen.z;
    if (depth < depth_range.x || depth > depth_range.y) {
        emit_nothing();
        return;
    }
    gl_Position = to_clip(seen);
    centre = to_pixel(gl_Position);
    aside = 0.0;
    radius = pixels;
    gl_PointSize = ceil(2.0 * pixels + 0.6);
}

// A line is two triangles, and this is one of their six corners. With `round_ends` it may have no length, and is then
// a disc. Returns how far along the line the corner is, from 0 to 1.
float emit_line(vec3 from, vec3 to, float half_width, int corner, bool round_ends) {
    vec3 a = to_view(from), b = to_view(to);
    vec2 kept = vec2(0.0, 1.0);
    float rise = a.z - b.z;
    if (abs(rise) > 1e-20) {
        vec2 limits = (depth_range + a.z) / rise;
        kept = vec2(max(0.0, min(limits.x, limits.y)), min(1.0, max(limits.x, limits.y)));
    } else if (-a.z < depth_range.x || -a.z > depth_range.y) {
        kept.y = -1.0;
    }
    if (kept.x >= kept.y) {
        emit_nothing();
        return 0.0;
    }
    bool at_end = corner == 2 || corner == 3 || corner == 5;
    float side = corner == 1 || corner == 4 || corner == 5 ? 1.0 : -1.0;
    float along = at_end ? kept.y : kept.x;
    vec4 start = to_clip(mix(a, b, kept.x)), end = to_clip(mix(a, b, kept.y));
    vec2 way = to_pixel(end) - to_pixel(start);
    way = dot(way, way) > 1e-12 ? normalize(way) : vec2(1.0, 0.0);

    aside = side * (half_width + 0.5);
    vec2 shift = aside * vec2(-way.y, way.x) + (round_ends ? (at_end ? 1.0 : -1.0) * abs(aside) * way : vec2(0.0));
    gl_Position = at_end ? end : start;
    centre = to_pixel(gl_Position);
    gl_Position.xy += 2.0 * shift / picture_size * gl_Position.w;
    world = mix(from, to, along);
    depth = -mix(a.z, b.z, along);
    radius = round_ends ? half_width : -half_width;
    return along;
}
