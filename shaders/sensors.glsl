// The colour of each sensor at a moment.

uniform samplerBuffer sensors;   // two vectors each: SensorState, in ui/render/overlay.hpp
uniform samplerBuffer arrivals;  // for each sensor, the share of its hits that have come by the end of each bin
uniform int sensor_count, arrival_bins;
uniform vec2 arrival_span;  // ns
uniform float sensor_time;  // kFar shows all hits
uniform bool by_count;      // else by the state's value
uniform vec2 sensor_scale;
uniform int picked_sensor;
uniform vec3 dark_sensor;

float arrived_share(int row) {
    if (sensor_time >= kFar) return 1.0;
    float bins = float(arrival_bins);
    float place = clamp((sensor_time - arrival_span.x) / (arrival_span.y - arrival_span.x), 0.0, 1.0) * bins;
    int bin = min(int(place), arrival_bins - 1), at = row * arrival_bins + bin;
    return mix(bin > 0 ? texelFetch(arrivals, at - 1).x : 0.0, texelFetch(arrivals, at).x, place - float(bin));
}

// Its alpha is 1 if the sensor is lit.
vec4 sensor_colour(int row) {
    if (row == picked_sensor) return vec4(0.5, 0.94, 1.0, 1.0);
    vec4 state = row < sensor_count ? texelFetch(sensors, 2 * row + 1) : vec4(0.0);
    float hits = state.x, first_time = state.y;
    if (hits <= 0.0 || first_time > sensor_time) return vec4(dark_sensor, 0.0);
    float fraction = by_count ? sqrt(max(hits * arrived_share(row), min(hits, 1.0)) / sensor_scale.y)
                              : (state.z - sensor_scale.x) / (sensor_scale.y - sensor_scale.x);
    return vec4(palette_scale(kSensorScale, fraction), 1.0);
}
