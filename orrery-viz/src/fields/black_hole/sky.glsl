// The sky behind the hole, found by following each pixel's ray back.

// How far off the stars are, and the cells in a radian that each hold one.
const float SKY_RADIUS = 100.0;
const float SKY_CELLS = 90.0;

// The stars in a `direction`. A pixel spans these `angles` along `outward` and across it.
vec3 starlight(vec3 direction, vec3 outward, vec2 angles) {
    uvec3 cell = uvec3(ivec3(floor(direction * SKY_CELLS)));
    uint id = hash(hash(hash(cell.x) + cell.y) + cell.z);
    vec4 where = chance(id, 3u), kind = chance(id, 4u);
    vec3 star = (floor(direction * SKY_CELLS) + 0.25 + 0.5 * where.xyz) / SKY_CELLS;
    // One that is off the sphere would be cut by the side of its cell.
    if (abs(length(star) - 1.0) * SKY_CELLS > 0.2) return vec3(0.0);
    vec3 offset = direction - normalize(star);
    vec2 spread = sqrt(0.5 * angles * angles + 1.5e-8);
    vec2 apart = vec2(dot(offset, outward), dot(offset, cross(direction, outward))) / spread;
    vec3 colour = look_up(t_colours, vec2(mix(0.28, 0.6, kind.y), 0.0)).rgb;
    return colour * (1.5e-8 / (kind.x + 0.01) * exp(-0.5 * dot(apart, apart)) / (spread.x * spread.y));
}

vec3 backdrop(vec2 place) {
    if (u_pointer.z > 0.0) place = stirred(place, -1.0);
    vec3 centre = u_axes * u_centre;
    vec2 seen = centre.xy + place * span_at(-centre.z);
    float impact = max(length(seen), 1e-6);
    vec2 away = seen / impact;

    float bend = 0.0, passed = 1.0, squeeze = 1.0;
    if (p_lensing) {
        vec4 ray = ray_at(impact, 0.0);
        bend = ray.y;
        passed = ray.z;
        squeeze += SKY_RADIUS * bend / impact;
        float crossing = mod(atan(u_axes[2].z, -dot(u_axes[2].xy, away)), 0.5 * TAU);
        passed *= clearness_at(ray_at(impact, crossing).x) * clearness_at(ray_at(impact, crossing + 0.5 * TAU).x);
    }
    float angle = atan(impact, SKY_RADIUS) - bend;
    vec3 direction = vec3(away * sin(angle), -cos(angle)), outward = vec3(away * cos(angle), sin(angle));
    vec2 angles = u_pixel * u_width * vec2(squeeze / SKY_RADIUS, abs(sin(angle)) / impact);
    return passed * (p_background + p_stars * starlight(direction * u_axes, outward * u_axes, angles));
}
