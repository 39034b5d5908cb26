// Random numbers and noise, all fixed by their arguments and the seed.

// Between 0 and 1, and never either.
float fraction(uint word) {
    return (float(word >> 9) + 0.5) / 8388608.0;
}

// The next number of a stream.
float draw(inout uint dice) {
    dice = hash(dice + 0x9e3779b9u);
    return fraction(dice);
}

vec2 heading(float angle) {
    return vec2(cos(angle), sin(angle));
}

vec2 draw_normals(inout uint dice) {
    return normal_pair(vec2(draw(dice), draw(dice)));
}

vec3 draw_direction(inout uint dice) {
    float z = 2.0 * draw(dice) - 1.0;
    return vec3(sqrt(1.0 - z * z) * heading(TAU * draw(dice)), z);
}

float bell(float x) {
    return exp(-0.5 * x * x);
}

uint name_of(ivec2 cell, uint layer) {
    return uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u + (layer + 64u * u_seed) * 0xc2b2ae3du;
}

float slope_at(ivec2 cell, uint layer, vec2 offset) {
    uint word = name_of(cell, layer);
    word = (word ^ word >> 15) * 0x846ca68bu;
    word *= word ^ word >> 16;
    return dot(vec2(int(word), int(word << 12)), offset);
}

// Gradient noise, with a mean of 0 and a standard deviation near 1.
float noise(vec2 place, uint layer) {
    ivec2 cell = ivec2(floor(place));
    vec2 f = place - floor(place), s = f * f * (3.0 - 2.0 * f);
    float low = mix(slope_at(cell, layer, f), slope_at(cell + ivec2(1, 0), layer, f - vec2(1.0, 0.0)), s.x);
    float high = mix(
        slope_at(cell + ivec2(0, 1), layer, f - vec2(0.0, 1.0)), slope_at(cell + 1, layer, f - 1.0), s.x);
    return mix(low, high, s.y) * (5.0 / 2147483648.0);
}

// Octaves of noise, each about twice as fine as the last and `roughness` times as strong.
float clouds(vec2 place, uint layer, int octaves, float roughness) {
    float sum = 0.0, strength = 1.0, variance = 0.0;
    for (int octave = 0; octave < octaves; octave++) {
        sum += strength * noise(place, layer);
        variance += strength * strength;
        strength *= roughness;
        place = mat2(1.7, 1.2, -1.2, 1.7) * place + 7.3;
    }
    return sum * inversesqrt(variance);
}
