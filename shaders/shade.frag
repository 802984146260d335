// Shades and outlines the texels of the ray cast (Texel, in engine/view/ray_cast.hpp), and averages those of a pixel.
// Sensors are left uncoloured, so that this pass is needed only after a cast.

uniform usamplerBuffer texels;
uniform ivec2 texel_count;
uniform int samples;        // texels to a pixel, each way
uniform float texel_pitch;  // as `pitch`
uniform float outline;      // the strength of lines
uniform int line_width;     // texels
uniform int occlusion_taps;
uniform bool slice;
uniform vec2 solid_tone;  // a factor and an offset that suit a solid's colour to the ground

layout(location = 0) out vec4 colour;  // premultiplied
layout(location = 1) out vec4 surface;

const uint kNothing = 0u, kSensor = 2u, kCutFace = 3u;

uvec4 texel_at(ivec2 at) {
    at = clamp(at, ivec2(0), texel_count - 1);
    return texelFetch(texels, at.y * texel_count.x + at.x);
}

float depth_of(uvec4 texel) { return min(uintBitsToFloat(texel.x), kFar); }
uint kind_of(uvec4 texel) { return texel.y >> 24 & 3u; }

vec3 normal_of(uvec4 texel) {
    vec2 folded = vec2(texel.w & 1023u, texel.w >> 10 & 1023u) / 511.0 - 1.0;
    vec3 normal = vec3(folded, 1.0 - abs(folded.x) - abs(folded.y));
    if (normal.z < 0.0) normal.xy = (1.0 - abs(folded.yx)) * sign(folded);
    return normalize(normal);
}

// In the camera's frame: right, up, and towards the viewer.
vec3 position_of(ivec2 at, float depth) {
    vec2 across = (vec2(at) + 0.5 - 0.5 * vec2(texel_count)) * texel_pitch * (orthographic ? 1.0 : depth);
    return vec3(across.x, -across.y, -depth);
}

// The share of the sky that nearby surfaces leave open, from a spiral of taps that turns from pixel to pixel.
float openness(ivec2 at, vec3 position, vec3 normal) {
    float reach = 0.045 * float(texel_count.y);
    float reach_mm = reach * texel_pitch * (orthographic ? 1.0 : -position.z);
    float turn = 6.2831853 * fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    vec2 way = vec2(cos(turn), sin(turn));
    const mat2 kGoldenAngle = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
    float closed = 0.0;
    for (int i = 0; i < occlusion_taps; ++i, way = kGoldenAngle * way) {
        ivec2 tap = at + ivec2(way * (1.5 + reach * (float(i) + 0.5) / float(occlusion_taps)));
        float depth = depth_of(texel_at(tap));
        if (depth >= kFar) continue;
        vec3 offset = (position_of(clamp(tap, ivec2(0), texel_count - 1), depth) - position) / reach_mm;
        float distance = length(offset) + 1e-4;
        closed += max(dot(offset, normal) / distance - 0.1, 0.0) / (1.0 + 0.25 * distance * distance);
    }
    return clamp(1.0 - 1.7 * closed / max(float(occlusion_taps), 1.0), 0.25, 1.0);
}

// Whether the opaque surface has an edge between two texels: another thing, a crease, or a step in depth.
bool solid_edge(uvec4 a, uvec4 b, vec3 normal, vec3 position, ivec2 b_at) {
    if (a.y != b.y) return true;
    if (kind_of(a) == kNothing) return false;
    float off_plane = abs(dot(position_of(b_at, depth_of(b)) - position, normal));
    float texel_mm = texel_pitch * (orthographic ? 1.0 : -position.z) * float(line_width);
    return dot(normal, normal_of(b)) < 0.8 || off_plane > 2.5 * texel_mm;
}

bool layer_edge(uvec4 a, uvec4 b) {
    uint slope_change = (a.w >> 26) - (b.w >> 26) & 63u;
    return ((a.w ^ b.w) >> 20 & 63u) != 0u || (slope_change > 4u && slope_change < 60u);
}

// The strength of the lines at a texel, of the solid (x) and of the layers (y), from how many others cross a short run
// through it. Lines a few texels apart, as on a field cage or a shroud of fibres, would make only ink and moire.
vec2 sparseness(ivec2 at, ivec2 stride) {
    if (samples == 1) return vec2(1.0);
    vec2 edges = vec2(0.0);
    ivec2 from = at - 8 * stride;
    uvec4 before = texel_at(from);
    for (int i = 0; i < 17; ++i, from += stride) {
        uvec4 after = texel_at(from + stride);
        bool solid = solid_edge(before, after, normal_of(before), position_of(from, depth_of(before)), from + stride);
        edges += vec2(solid, layer_edge(before, after));
        before = after;
    }
    return 1.0 - 0.85 * smoothstep(3.0, 7.0, edges);
}

vec4 layers_of(uvec4 texel) {
    vec4 root = unpack_colour(texel.z);
    return root * root;
}

vec4 over(vec4 front, vec4 back) { return front + (1.0 - front.a) * back; }

vec4 shade_slice(ivec2 at) {
    uint edge = 0u;
    for (int i = 0; i < line_width; ++i) edge |= texel_at(at + ivec2(i, 0)).w | texel_at(at + ivec2(0, i)).w;
    vec3 ink = white ? vec3(0.125, 0.15, 0.18) : vec3(0.835, 0.867, 0.91);
    return over(float(edge) * outline * vec4(ink, 1.0), layers_of(texel_at(at)));
}

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * samples;
    colour = vec4(0.0);
    surface = vec4(-kFar, -1.0, 0.0, 0.0);
    if (slice) {
        colour = shade_slice(first);
        surface.x = kFar;
        return;
    }

    float share = 1.0 / float(samples * samples), open = -1.0;
    for (int k = 0; k < samples * samples; ++k) {
        ivec2 at = first + ivec2(k % samples, k / samples);
        ivec2 right_at = at + ivec2(line_width, 0), below_at = at + ivec2(0, line_width);
        right_at = min(right_at, texel_count - 1);
        below_at = min(below_at, texel_count - 1);
        uvec4 texel = texel_at(at), right = texel_at(right_at), below = texel_at(below_at);
        uint kind = kind_of(texel);
        float depth = depth_of(texel);
        surface.x = max(surface.x, depth);

        vec4 layers = layers_of(texel);
        vec3 normal = normal_of(texel), position = position_of(at, depth);
        bvec2 across = bvec2(solid_edge(texel, right, normal, position, right_at), layer_edge(texel, right));
        bvec2 down = bvec2(solid_edge(texel, below, normal, position, below_at), layer_edge(texel, below));
        vec2 lines = vec2(0.0);
        for (int axis = 0; axis < 2 && (any(across) || any(down)); ++axis)
            lines = max(lines, vec2(axis == 0 ? across : down) * sparseness(at, line_width * ivec2(1 - axis, axis)));
        if (lines.y > 0.0) {
            vec3 ink = white ? vec3(0.22, 0.29, 0.38) : vec3(0.6, 0.7, 0.82);
            layers = over((kind == kNothing ? 0.7 : 0.35) * outline * lines.y * vec4(ink, 1.0), layers);
        }
        if (kind == kNothing) {
            colour += share * layers;
            continue;
        }

        float line = 1.0 - outline * (kind == kSensor ? float(across.x || down.x) : lines.x);
        float facing = abs(dot(normal, orthographic ? vec3(0.0, 0.0, 1.0) : normalize(position)));
        if (kind == kSensor) {
            // A sensor keeps the colour of its legend, so no layer tints it, and it darkens only towards its rim.
            colour.a += share;
            surface.y = float(texel.y & 0xffffffu);
            surface.z += share * (0.5 + 0.5 * line);
            surface.w = facing;
            continue;
        }
        if (open < 0.0) open = openness(at, position, normal);
        float lamp = max(dot(normal, normalize(vec3(-0.45, 0.7, 0.55))), 0.0);
        float light = open * (0.5 + 0.1 * normal.y + 0.2 * facing) + 0.36 * lamp * (0.5 + 0.5 * open);
        if (white) light = 0.25 + 0.8 * light;
        if (kind == kCutFace) light = white ? 0.82 : 1.15;
        vec3 solid = (solid_tone.x * unpack_colour(texel.y).rgb + solid_tone.y) * light * line;
        colour += share * over(layers, vec4(solid, 1.0));
    }
}
