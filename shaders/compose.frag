// The last pass: the ground, the shaded geometry, the sensors' colours, and the light through its tone curve.

uniform sampler2D shaded;
uniform sampler2D light;         // sums of colour times weight, and of weight
uniform float exposure;          // the strength of one photon; each doubling of the light adds as much again
uniform float light_on_sensors;  // how much of a lit sensor the light may cover
uniform bool glow;

out vec4 colour;

void main() {
    vec3 ground = white ? vec3(1.0) : mix(vec3(21.0, 26.0, 34.0), vec3(10.0, 12.0, 16.0), gl_FragCoord.y / picture_size.y) / 255.0;
    ivec2 at = surface_pixel(gl_FragCoord.xy);
    vec4 geometry = texelFetch(shaded, at, 0), surface = texelFetch(surfaces, at, 0);
    vec3 picture = geometry.rgb + (1.0 - geometry.a) * ground;

    float most = 0.95;
    if (surface.y >= 0.0) {
        vec4 sensor = sensor_colour(int(surface.y));
        float shading = sensor.a > 0.0 ? 0.72 + 0.28 * min(1.6 * surface.w, 1.0) : 0.5 + 0.5 * surface.w;
        picture += surface.z * shading * sensor.rgb;
        most = mix(most, light_on_sensors, sensor.a * min(1.4 * surface.z, 1.0));
    }

    vec4 sum = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
    if (sum.a > 0.0) {
        float level = exposure * log2(1.0 + sum.a);
        vec3 tint = sum.rgb / sum.a;
        // Dense light whitens on a dark ground, and deepens on paper.
        float dense = smoothstep(0.7, 2.2, level);
        tint = glow ? mix(tint, vec3(1.0), 0.8 * dense) : white ? tint * (1.0 - 0.45 * dense) : tint;
        picture = mix(picture, tint, most * (1.0 - exp(-1.5 * level)));
    }
    colour = vec4(picture, 1.0);
}
