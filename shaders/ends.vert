// Draws where photons have ended by now.

uniform float dot_radius;
uniform float strength;

void main() {
    vec4 place = uintBitsToFloat(texelFetch(outcomes, 3 * gl_VertexID));
    float when = uintBitsToFloat(texelFetch(outcomes, 3 * gl_VertexID + 1).x);
    if (when > time) {
        emit_nothing();
        return;
    }
    emit_dot(place.xyz, dot_radius);
    paint = vec4(light_colour(gl_VertexID, place.w, when), strength);
}
