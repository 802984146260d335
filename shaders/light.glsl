// The photons of a sample, as engine/view/light_kernels.hpp lays them out, and their colours.

uniform usamplerBuffer outcomes;  // three vectors each: Outcome, in engine/view/outcome.hpp
uniform samplerBuffer places;     // position and time, point by point
uniform usamplerBuffer states;    // wavelength and polarisation, likewise
uniform usamplerBuffer chosen;    // the rows that pass the filter
uniform int rows, capacity;
uniform int stride;  // among the chosen rows

uniform float time;
uniform int colour_by;  // LightColour
uniform vec2 time_scale;
uniform uvec2 histories[8];  // the keys that have a colour

int row_of(int index) { return int(texelFetch(chosen, index * stride).x); }
vec4 place_of(int row, int point) { return texelFetch(places, point * rows + row); }
uint state_of(int row, int point) { return texelFetch(states, point * rows + row).x; }
float wavelength_of(uint state) { return float(state & 2047u); }
vec3 polarisation_of(uint state) { return vec3(uvec3(state >> 11, state >> 18, state >> 25) & 127u) / 63.0 - 1.0; }

// The last point that the photon has reached by a time, or 0.
int point_at(int row, float when) {
    int low = 0, high = capacity;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (place_of(row, middle).w <= when) low = middle; else high = middle;
    }
    return low;
}

vec3 between(vec4 from, vec4 to, float when) {
    return mix(from.xyz, to.xyz, clamp((when - from.w) / max(to.w - from.w, 1e-20), 0.0, 1.0));
}

vec3 light_colour(int row, float wavelength, float when) {
    if (colour_by == 0) return palette_entry(kByWavelength, int(wavelength));
    if (colour_by == 1) return palette_scale(kByTime, (when - time_scale.x) / (time_scale.y - time_scale.x));
    if (colour_by == 3) return palette_entry(kByFate, int(texelFetch(outcomes, 3 * row + 1).w & 7u));
    uvec4 origin = texelFetch(outcomes, 3 * row + 2);
    if (colour_by == 4) return palette_entry(kByCategory, int(origin.z % 8u));
    int rank = 0;
    while (rank < 8 && histories[rank] != origin.xy) ++rank;
    return palette_entry(kByCategory, rank);
}
