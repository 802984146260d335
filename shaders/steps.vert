// Draws the steps of some photons: all of them as tracks, or the last few as trails that fade.

uniform int steps;    // for each photon
uniform float trail;  // ns; 0 draws whole tracks
uniform float strength;

void main() {
    int line = gl_VertexID / 6, row = row_of(line / steps);
    int point = trail > 0.0 ? point_at(row, time) - line % steps : line % steps;
    if (point < 0 || point + 1 >= capacity) {
        emit_nothing();
        return;
    }
    vec4 from = place_of(row, point), to = place_of(row, point + 1);
    vec2 times = trail > 0.0 ? vec2(max(from.w, time - trail), min(to.w, time)) : vec2(from.w, to.w);
    if (to.w >= kFar || times.x >= times.y) {
        emit_nothing();
        return;
    }
    float along = emit_line(between(from, to, times.x), between(from, to, times.y), 0.5 * scale, gl_VertexID % 6, false);
    float when = mix(times.x, times.y, along);
    float fade = trail > 0.0 ? 1.0 - (time - when) / trail : 1.0;
    paint = vec4(light_colour(row, wavelength_of(state_of(row, point)), when), strength * fade);
}
