// The last pass: the ground, the shaded geometry, the sensors' colours, and the light through its tone curve.

uniform sampler2D shaded;
uniform sampler2D light;         // sums of colour times weight, and of weight
uniform float exposure;          // the strength of one photon; each doubling of the light adds as much again
uniform bool glow;

out vec4 colour;

bool is_sensor_at(vec2 offset, float row) {
    return texelFetch(surfaces, surface_pixel(clamp(gl_FragCoord.xy + offset, vec2(0.5), picture_size - 0.5)), 0).y == row;
}

// Whether the sensor goes on for this far, one way or the other.
bool spans(vec2 stretch, float row) { return is_sensor_at(stretch, row) || is_sensor_at(-stretch, row); }

// A thin arc or strip does not count, however wide its box is.
bool is_large(vec4 surface) {
    float radius = texelFetch(sensors, 2 * int(surface.y)).w / pixel_size(surface.x), least = 0.008 * picture_size.y;
    return radius > 3.0 * least && spans(vec2(least, 0.0), surface.y) && spans(vec2(0.0, least), surface.y);
}

void main() {
    vec3 ground = white ? vec3(1.0) : mix(vec3(21.0, 26.0, 34.0), vec3(10.0, 12.0, 16.0), gl_FragCoord.y / picture_size.y) / 255.0;
    ivec2 at = surface_pixel(gl_FragCoord.xy);
    vec4 geometry = texelFetch(shaded, at, 0), surface = texelFetch(surfaces, at, 0);
    vec3 picture = geometry.rgb + (1.0 - geometry.a) * ground;

    vec4 sum = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
    float most = 0.95;
    if (surface.y >= 0.0) {
        vec4 sensor = sensor_colour(int(surface.y));
        float shading = sensor.a > 0.0 ? 0.7 + 0.3 * min(1.2 * surface.w, 1.0) : (white ? 0.65 + 0.35 * surface.w : 0.5 + 0.5 * surface.w);
        picture += surface.z * shading * sensor.rgb;
        // Light must not hide a sensor's colour. But on one that is large in the picture, where it lands is the point.
        if (sum.a > 0.0 && sensor.a > 0.0 && !is_large(surface)) most = 0.1;
    }

    if (sum.a > 0.0) {
        float level = exposure * log2(1.0 + sum.a);
        vec3 tint = sum.rgb / sum.a;
        // Dense light whitens on a dark ground, and deepens on paper.
        float dense = smoothstep(0.7, 2.2, level);
        tint = glow ? mix(tint, vec3(1.0), 0.8 * dense) : white ? tint * (1.0 - 0.45 * dense) : tint;
        picture = mix(picture, tint, most * (1.0 - exp((white ? -2.2 : -1.6) * level)));
    }
    colour = vec4(picture, 1.0);
}
