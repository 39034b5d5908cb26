// The gas: filaments that flare up, shear, sink and fade, again and again.

const float ORBITS_A_CYCLE = 2.0;

struct Gas {
    vec3 position;
    float radius;
    float area; // of the disc, that it stands for if there is one particle in all
};

Gas gas_of(uint id) {
    uint filament = id / PIECES % FILAMENTS;
    vec4 birth = chance(filament, 0u), shape = chance(filament, 1u);
    // A piece is filled by the R3 sequence, which leaves no clumps wherever it stops.
    uvec3 steps = uvec3(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u) * (id / (PIECES * FILAMENTS));
    vec3 own = fract(chance(id % (PIECES * FILAMENTS), 2u).xyz + vec3(steps >> 9) / 8388608.0);
    float along = (float(id % PIECES) + own.x) * (2.0 / float(PIECES)) - 1.0;
    vec2 across = normal_pair(max(own.yz, 1e-7));

    // Filaments are even in the logarithm of the radius, which puts most where the disc is bright.
    float least = p_inner * inversesqrt(1.0 - p_infall), range = log(p_outer / least);
    float middle = least * exp(range * birth.x);
    float girth = mix(0.0015, 0.011, shape.x * shape.x);
    float start = middle * exp(girth * across.x - 0.008 * along);

    // The cube of the radius falls as a square, so the angle has a closed form at Kepler's speed throughout.
    float age = fract(turns(pow(6.0 / middle, 1.5) / (p_period * ORBITS_A_CYCLE)) + birth.y);
    float loss = 1.0 - pow(1.0 - p_infall, 1.5), left = 1.0 - loss * age;
    float orbits = ORBITS_A_CYCLE * pow(middle / start, 1.5) * -log(left) / loss;
    float angle = TAU * fract(birth.z + orbits) + along * mix(0.25, 0.8, shape.y);

    Gas gas;
    gas.radius = start * pow(left, 2.0 / 3.0);
    float height = p_thickness * (sqrt(2.7) * (2.0 * birth.w - 1.0) + sqrt(0.1) * across.y);
    gas.position = gas.radius * vec3(vec2(cos(angle), sin(angle)) * sqrt(1.0 - height * height), height);
    // Each of these has a mean of 1.
    float flare = 6.0 * age * (1.0 - age), taper = 1.5 * (1.0 - along * along);
    float worth = -log(shape.z) * (0.5 + 1.5 * shape.x * shape.x);
    float fade = 1.0 - smoothstep(0.5, 1.0, gas.radius / p_outer);
    gas.area = TAU * gas.radius * gas.radius * range * flare * taper * worth * fade;
    return gas;
}

// What a thin disc radiates, with no torque at its inner edge, as a share of the peak.
float flux_at(float radius) {
    float x = min(p_inner / radius, 1.0);
    return x * x * x * (1.0 - sqrt(x)) / (pow(6.0 / 7.0, 6.0) / 7.0);
}

// The share of light from behind that the disc passes, at 1 / `nearness`.
float clearness_at(float nearness) {
    float radius = 1.0 / max(nearness, 1e-6);
    float cover = smoothstep(1.0, 1.25, radius / p_inner) * (1.0 - smoothstep(0.5, 1.0, radius / p_outer));
    return p_disc ? exp(-p_opacity * cover) : 1.0;
}
