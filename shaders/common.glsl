// Comes before every shader. Pictures run from the top left, so row 0 of each texture is the top one.

uniform vec2 picture_size;  // pixels
uniform float scale;        // pixels to a point of the screen
uniform bool white;         // the ground is paper
uniform bool orthographic;
uniform float pitch;  // of the pixels: mm if orthographic, else mm at a depth of 1 mm

const float kFar = 1e30;

float pixel_size(float depth) { return orthographic ? pitch : pitch * depth; }

vec4 unpack_colour(uint bits) { return vec4(uvec4(bits, bits >> 8, bits >> 16, bits >> 24) & 255u) / 255.0; }

// The rows of the palette, which is made from the scales of engine/view/palette.hpp.
uniform sampler2D palette;
const int kByWavelength = 0, kByTime = 1, kByCategory = 2, kByFate = 3, kSensorScale = 4;

vec3 palette_entry(int row, int column) { return texelFetch(palette, ivec2(clamp(column, 0, 1023), row), 0).rgb; }
vec3 palette_scale(int row, float fraction) { return palette_entry(row, int(clamp(fraction, 0.0, 1.0) * 1023.0 + 0.5)); }

// What shade.frag left of the geometry: the depth, a sensor's row or -1, its share of the pixel, and its shading.
uniform sampler2D surfaces;
uniform vec3 to_surfaces;  // from pixels to those of `surfaces`: an offset, and a factor

ivec2 surface_pixel(vec2 pixel) { return ivec2(pixel * to_surfaces.z + to_surfaces.xy); }
