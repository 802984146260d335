// Lines and discs that are not light: gensteps, a picked photon, the sensors of a flat map.

uniform usamplerBuffer marks;  // two vectors each: Mark, in ui/render/overlay.hpp

void main() {
    uvec4 first = texelFetch(marks, gl_VertexID / 6 * 2), second = texelFetch(marks, gl_VertexID / 6 * 2 + 1);
    vec3 from = uintBitsToFloat(first.xyz), to = uintBitsToFloat(second.xyz);
    float size = uintBitsToFloat(second.w);
    bool disc = from == to;
    float half_width = size < 0.0 ? max(-size / pitch, scale) : (disc ? size : 0.5 * size) * scale;
    emit_line(from, to, half_width, gl_VertexID % 6, disc);
    paint = unpack_colour(first.w);
}
