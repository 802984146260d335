// A dot or a line with a soft edge, hidden by the geometry where that is nearer, and in the part that is cut away.

in vec3 world;
in float depth;
flat in vec2 centre;
noperspective in float aside;
flat in float radius;  // negative for a line
in vec4 paint;

uniform int cut_count;
uniform vec4 cuts[6];  // a normal and an offset
uniform vec3 crop_low, crop_high;
uniform float depth_margin;  // pixels; what lies on a surface must not be hidden by it
uniform float exposure;      // as in compose.frag; 0 paints over the picture instead of adding to the light

out vec4 colour;

void main() {
    float cover = clamp(abs(radius) + 0.5 - (radius < 0.0 ? abs(aside) : distance(gl_FragCoord.xy, centre)), 0.0, 1.0);
    bool hidden = depth - depth_margin * pixel_size(depth) > texelFetch(surfaces, surface_pixel(gl_FragCoord.xy), 0).x;
    hidden = hidden || any(lessThan(world, crop_low)) || any(greaterThan(world, crop_high));
    for (int i = 0; i < cut_count; ++i) hidden = hidden || dot(cuts[i].xyz, world) > cuts[i].w;
    if (hidden || cover == 0.0) discard;
    // Light adds the weight that the tone curve turns into the strength that was asked for.
    float weight = exposure > 0.0 ? exp2(min(cover * paint.a / exposure, 20.0)) - 1.0 : cover * paint.a;
    colour = weight * vec4(paint.rgb, 1.0);
}
