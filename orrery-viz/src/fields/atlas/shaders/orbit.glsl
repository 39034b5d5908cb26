// Orbits, and the word of state that follows each. Lengths are in radii of the disc.

const uint ORBITAL_BITS = 0xffff0000u;
const uint EPICYCLIC_BITS = 0x0000fffeu;
const uint LIVE_BIT = 1u;

// All that identity decides of a tracer. The members of a cluster share all but their own dice.
struct Birth {
    int part;
    float share; // of the family's tracers that are in this part
    float radius; // of the guiding centre
    float area; // one over the chance, per unit of area, that a tracer of the part is here
    uint orbit_dice;
    uint own_dice;
};

// The speed rises through the core, and levels off at 1.
float angular_speed(float r) {
    return inversesqrt(r * r + p_core * p_core);
}

float epicyclic_frequency(float r) {
    return angular_speed(r) * sqrt(2.0 + 2.0 * p_core * p_core / (r * r + p_core * p_core));
}

// Cuts the orbital and the epicyclic phase to the bits that they have in the state.
uvec2 in_state(uvec2 phases) {
    return uvec2(phases.x & ORBITAL_BITS, (phases.y >> 16) & EPICYCLIC_BITS);
}

// A step is the difference between two readings of the clock, each cut first. So no rounding builds up, and
// the steps add up to the same bits whichever moments are visited.
uint advanced(uint state, Birth birth) {
    uvec2 start = uvec2(hash(birth.orbit_dice ^ 0x51ed270bu), hash(birth.orbit_dice ^ 0xa511e9b3u));
    vec2 rates = vec2(angular_speed(birth.radius), epicyclic_frequency(birth.radius)) / p_period;
    uvec2 phases = in_state(start + uvec2(phase(rates.x), phase(rates.y)));
    if ((state & LIVE_BIT) != 0u) {
        uvec2 before = in_state(start + uvec2(phase_before(rates.x), phase_before(rates.y)));
        phases = (state & uvec2(ORBITAL_BITS, EPICYCLIC_BITS)) + (phases - before);
    }
    return phases.x | (phases.y & EPICYCLIC_BITS) | LIVE_BIT;
}

// In radians.
vec2 angles_of(uint state) {
    return vec2(state >> 16, state & EPICYCLIC_BITS) * (TAU / 65536.0);
}

// On an epicycle about the guiding centre, which bobs through a disc of this `thickness`.
vec3 in_disc(Birth birth, vec2 angles, float thickness) {
    uint dice = birth.orbit_dice;
    vec2 swing = draw_normals(dice) * thickness, epicycle = heading(angles.y), outward = heading(angles.x);
    float elongation = 2.0 * angular_speed(birth.radius) / epicyclic_frequency(birth.radius);
    vec2 offset = swing.x * vec2(epicycle.x, -elongation * epicycle.y);
    float height = length(swing) * cos(angles.y + TAU * draw(dice));
    return vec3(outward * (birth.radius + offset.x) + vec2(-outward.y, outward.x) * offset.y, height);
}

// On a sphere of the orbit's radius, at a latitude that the tracer keeps.
vec3 in_sphere(Birth birth, vec2 angles) {
    uint dice = birth.orbit_dice;
    float z = 2.0 * draw(dice) - 1.0;
    return birth.radius * vec3(sqrt(1.0 - z * z) * heading(angles.x), z);
}
