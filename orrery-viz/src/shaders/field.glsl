// What a field's code is given. Its parameters, uniforms and tables are declared after this.

const float TAU = 6.283185307179586;
const Point NO_POINT = Point(vec3(0.0), 0.0, vec3(0.0));

uniform uint u_count;
uniform uint u_slots;
uniform uint u_seed;
uniform int u_hovered;
uniform vec3 u_pointer;

// The time, now and at the last advance.
uniform int u_seconds, u_seconds_before;
uniform float u_fraction, u_fraction_before;

uniform mat3 u_axes;
uniform vec3 u_centre;
uniform float u_width;
uniform float u_pixel;
uniform float u_convergence; // the inverse of the eye's distance in widths; 0 is orthographic

uint state_of(uint id);

uint in_fixed_point(float share) {
    return uint(fract(share) * 4294967296.0);
}

// Whole turns overflow and are gone, so the phase is as exact after years as at the start.
uint phase_at(float rate, int seconds, float fraction) {
    uint forward = in_fixed_point(abs(rate)) * uint(seconds) + in_fixed_point(abs(rate) * fraction);
    return rate < 0.0 ? 0u - forward : forward;
}

uint phase(float rate) {
    return phase_at(rate, u_seconds, u_fraction);
}

uint phase_before(float rate) {
    return phase_at(rate, u_seconds_before, u_fraction_before);
}

float turns(float rate) {
    return float(phase(rate) >> 8) / 16777216.0;
}

// Wellons's mixer of two rounds.
uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

vec4 chance(uint id, uint salt) {
    uint key = hash(hash(id) ^ hash(hash(u_seed) + salt));
    uvec4 words = uvec4(key, hash(key + 0x9e3779b9u), hash(key + 0x3c6ef372u), hash(key + 0xdaa66d2bu));
    return (vec4(words >> 9) + 0.5) / 8388608.0;
}

vec2 normal_pair(vec2 uniforms) {
    return sqrt(max(-2.0 * log(uniforms.x), 0.0)) * vec2(cos(TAU * uniforms.y), sin(TAU * uniforms.y));
}

// The length that the view spans at a depth, given along the camera's axes.
float span_at(float z) {
    return max(u_width - z * u_convergence, NEAR * u_width);
}

vec2 place_of(vec3 position) {
    vec3 view = u_axes * (position - u_centre);
    return view.xy / span_at(view.z);
}

vec3 moved_to(vec3 position, vec2 place) {
    float z = (u_axes * (position - u_centre)).z;
    return u_centre + vec3(place * span_at(z), z) * u_axes;
}

vec4 item(sampler2D table, uint index) {
    uint width = uint(textureSize(table, 0).x);
    return texelFetch(table, ivec2(index % width, index / width), 0);
}
