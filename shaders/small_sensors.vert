// A lit sensor that is too small to be seen gets a dot of its colour.

void main() {
    vec4 place = texelFetch(sensors, 2 * gl_VertexID);
    paint = sensor_colour(gl_VertexID);
    float least = 2.2 * scale, pixels = place.w / pixel_size(-to_view(place.xyz).z);
    if (paint.a == 0.0 || pixels > least) {
        emit_nothing();
        return;
    }
    emit_dot(place.xyz, least);
    depth -= 2.0 * place.w;
}
