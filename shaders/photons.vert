// Moves each photon along its record, and draws it as a dot or as its polarisation.

uniform float dot_radius;
uniform float vector_length;  // pixels; 0 draws dots
uniform float strength;

void main() {
    int row = row_of(vector_length > 0.0 ? gl_VertexID / 6 : gl_VertexID);
    int point = point_at(row, time);
    vec4 from = place_of(row, point), to = place_of(row, min(point + 1, capacity - 1));
    if (time < from.w || time >= to.w || to.w >= kFar) {
        emit_nothing();
        return;
    }
    vec3 position = between(from, to, time);
    uint state = state_of(row, point);
    if (vector_length > 0.0) {
        vec3 half_vector = 0.5 * vector_length * pixel_size(-to_view(position).z) * polarisation_of(state);
        emit_line(position - half_vector, position + half_vector, 0.5 * scale, gl_VertexID % 6, false);
        paint = vec4(1.0, 0.62, 0.39, strength);
    } else {
        emit_dot(position, dot_radius);
        paint = vec4(light_colour(row, wavelength_of(state), time), strength);
    }
}
