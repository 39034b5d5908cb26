// What the renderer asks of the atlas.

// The share of the dust's optical depth that dims even the stars on its near side, which it mingles with.
const float MINGLED_DUST = 0.12;

Birth birth_of(uint id, int family) {
    // By the golden ratio, so that every part and cluster gets its due of any number of tracers.
    float lot = fraction(id * 0x9e3779b9u);
    uint dice = hash(id + hash(u_seed + 1u));
    if (family == OLD) return born_old(lot, dice);
    if (family == YOUNG) return born_young(lot, dice);
    if (family == NEBULAE) return born_nebula(lot, dice);
    return born_dust(dice);
}

uint advance(uint id, uint state) {
    return advanced(state, birth_of(id, family_of(id)));
}

// The share of the dust on the line of sight that is in front of a place, were the dust a Gaussian spheroid
// that lay a little toward the eye.
float dust_ahead(vec3 position) {
    const vec3 SHAPE = 1.0 / vec3(0.45, 0.45, 0.012);
    vec3 eye = normalize(vec3(0.0, 0.0, 1.0) * u_axes * SHAPE);
    return smoothstep(-2.0, 2.0, 0.9 - dot(position * SHAPE, eye));
}

// Its light is the tracer's own, the share of the dust that is ahead of it, and its distance from the axis.
Point tracer_of(uint id, int family) {
    Birth birth = birth_of(id, family);
    vec2 angles = angles_of(state_of(id));
    Tracer tracer;
    if (family == OLD) tracer = traced_old(birth, angles);
    else if (family == YOUNG) tracer = traced_young(birth, angles);
    else if (family == NEBULAE) tracer = traced_nebula(birth, angles);
    else tracer = traced_dust(birth, angles);

    vec3 position = tracer.position * p_radius;
    vec2 place = place_of(position);
    float magnification = lensed(place, fraction(hash(~id)));
    if (einstein_radius() > 0.0) position = moved_to(position, place);
    float size = tracer.spread * u_grains[family] * p_radius * sqrt(magnification);
    float light = tracer.light * u_gains[family] * p_radius * p_radius * magnification;
    return Point(position, size, vec3(light, dust_ahead(tracer.position), length(tracer.position.xy)));
}

// The colours of old stars, young stars and nebulae at a distance from the axis.
mat3 palette_at(float r) {
    vec3 young = mix(p_arm_colour, p_outer_colour, smoothstep(0.55, 1.25, r / p_outer_radius));
    vec3 old = mix(p_core_colour, p_disc_colour, smoothstep(0.03, 0.45, r));
    return mat3(mix(old, young, 0.7 * smoothstep(0.3, 1.1, r / p_outer_radius)), young, p_nebula_colour);
}

// How far from the centre a line of sight passes, in radii of a thick disc.
float radius_seen_at(vec2 place) {
    const vec3 SHAPE = vec3(1.0, 1.0, 4.0);
    vec3 start = (u_centre + vec3(place * u_width, 0.0) * u_axes) / p_radius;
    return length(cross(start * SHAPE, normalize(vec3(-place * u_convergence, 1.0) * u_axes * SHAPE)));
}

// No family has more than 16 square radii of light, and however it is turned, a pixel holds no more of that
// than 8 times its width in radii, or than 4,096 tracers have. Dust may have more, but not in a galaxy of many pixels.
float fullest_pixel() {
    float share = max(8.0 * u_pixel * u_width / p_radius, 4096.0 / float(u_count));
    return 16.0 * p_radius * p_radius * clamp(share, 1e-3, 1.0);
}

vec3 developed(vec2 place, vec3 near, vec3 far, float depth, vec3 extinction) {
    mat3 palette = palette_at(radius_seen_at(unlensed(place)));
    near = palette * near;
    far = palette * far;
    // Thin dust scatters the light about it; thick dust hides its own.
    vec3 rim = p_rim_colour * (dot(near + far, LUMINANCE) * depth * exp(-2.0 * depth));
    return near * exp(-MINGLED_DUST * depth * extinction) + far * exp(-depth * extinction) + rim;
}

// With no compute shaders there are no planes, and the tracers are drawn as any field's points are.

Point light_of(uint id, int image) {
    int family = family_of(id);
    if (family == DUST) return NO_POINT;
    Point point = tracer_of(id, min(family, NEBULAE));
    point.light = palette_at(point.light.b)[family] * point.light.r;
    return point;
}

Point dust_of(uint id) {
    if (family_of(id) != DUST) return NO_POINT;
    Point point = tracer_of(id, DUST);
    // Toward the eye, as in `dust_ahead`.
    point.position += vec3(0.0, 0.0, 0.011 * p_radius) * u_axes;
    return point;
}
