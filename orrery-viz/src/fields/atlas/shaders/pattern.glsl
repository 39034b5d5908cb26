// The pattern that turns rigidly at a speed of its own. Tracers shine, or darken, as they pass through it.

// A place in the pattern.
struct Site {
    vec2 place;
    float radius;
    float angle;
    float winding; // the logarithm of the radius, from where the arms begin
};

vec2 into_pattern(vec2 place) {
    return vec2(dot(place, u_pattern_heading), dot(place, vec2(-u_pattern_heading.y, u_pattern_heading.x)));
}

vec2 out_of_pattern(vec2 place) {
    return place.x * u_pattern_heading + place.y * vec2(-u_pattern_heading.y, u_pattern_heading.x);
}

// How far from the centre there is any pattern.
float reach() {
    return 1.4 + 1.1 * p_wake;
}

float arms_cotangent() {
    return 1.0 / tan(radians(p_pitch));
}

Site site_of(vec2 place) {
    float r = length(place) + 1e-6;
    return Site(place, r, atan(place.y, place.x + 1e-12), log((r + 0.02) / (p_arm_start + 0.02)));
}

Site site_at(vec2 position) {
    vec2 place = into_pattern(position);
    float r = length(place) + 1e-6;
    // The tide draws one side of the disc outward.
    vec2 pull = heading(-arms_cotangent() * log(1.1 / p_arm_start));
    place /= 1.0 + 0.16 * p_wake * smoothstep(0.2, 1.2, r) * dot(place, pull) / r;
    vec2 kinks = vec2(noise(place * 2.6, 1u), noise(place * 2.6, 2u));
    return site_of(place + 0.045 * p_raggedness * smoothstep(0.1, 0.9, r) * kinks);
}

// Coordinates for noise that is drawn out along spirals of this `cotangent`.
vec2 combed(Site site, float cotangent, float across, float along) {
    return heading(site.angle + cotangent * site.winding) * (across + along * site.radius);
}

// From 0 to 1 on the arms, `offset` widths downstream of their middle and `breadth` times as wide.
float arm_ridge(Site site, float offset, float breadth) {
    float width = p_arm_width * (0.3 + site.radius);
    float in_phase = float(p_arms) * width / (max(site.radius, 0.05) * sin(radians(p_pitch)));
    float phase = float(p_arms) * (site.angle + arms_cotangent() * site.winding) - offset * in_phase;
    return exp((cos(phase) - 1.0) / (in_phase * in_phase * breadth * breadth));
}

// The ring and the outer arc, in the same terms.
float ring_ridges(Site site, float offset, float breadth) {
    float oval = length(site.place * vec2(1.0, 1.0 + 0.25 * p_bar));
    float inner = bell(((oval - p_ring_radius) / (0.7 * p_arm_width) - offset) / breadth);
    float outer = bell(((length(site.place - vec2(0.0, 0.12)) - 1.0) / (0.9 * p_arm_width) - offset) / breadth);
    return p_ring * inner + p_arc * outer * smoothstep(-0.3, 0.8, site.place.y);
}

float disc_edge(Site site) {
    return 1.0 - smoothstep(0.6, 1.3, site.radius);
}

// Where there are arms at all: outside their start, and in segments.
float arm_mask(Site site) {
    float gaps = smoothstep(-1.3, 0.9, noise(combed(site, arms_cotangent(), 0.8, 3.0), 3u));
    float inner = smoothstep(0.6 * p_arm_start, 1.15 * p_arm_start, site.radius);
    float dissolved = p_spurs * smoothstep(0.55, 0.95, site.radius);
    return inner * mix(1.0, 1.5 * gaps, p_segments) * (1.0 - 0.85 * dissolved);
}

// Streaks that leave the arms at a steeper pitch. Their light and their dust alternate.
float feather_wave(Site site) {
    return clouds(combed(site, 0.3 * arms_cotangent(), 3.2, 2.6), 4u, 2, 0.55);
}

// Fragments of arm between the arms, and beyond them.
float spur_ridges(Site site) {
    float fragments = smoothstep(-0.2, 2.2, clouds(combed(site, 0.7 * arms_cotangent(), 1.0, 3.6), 5u, 2, 0.5));
    float outer = p_spurs * smoothstep(0.45, 0.85, site.radius);
    return fragments * (p_flocculence * smoothstep(0.8 * p_arm_start, 1.6 * p_arm_start, site.radius) + outer);
}

// The first arm, drawn out far beyond the disc into a plume with barbs along its outer side.
float wake_plume(Site site) {
    float beyond = max(site.radius - 0.7, 0.0);
    float phase = site.angle + arms_cotangent() * site.winding + 0.22 * beyond * beyond;
    float aside = (mod(phase + 0.5 * TAU, TAU) - 0.5 * TAU) / (0.16 + 0.06 * beyond);
    float barbs = smoothstep(-0.5, 1.7, clouds(combed(site, 0.5 * arms_cotangent(), 6.0, 1.0), 14u, 2, 0.6));
    float vanes = 0.55 * bell(aside / 0.55)
        + barbs * (0.7 * bell((aside - 1.0) / 1.3) + 0.3 * bell((aside + 1.3) / 1.2));
    return p_wake * vanes * smoothstep(0.6, 1.05, site.radius) * (1.0 - smoothstep(1.3, 2.15, site.radius));
}

// How busily stars form: about 1 on an arm.
float star_formation(Site site, float offset, float breadth) {
    float plumes = p_feathers * smoothstep(-0.2, 1.6, feather_wave(site)) * arm_ridge(site, offset + 1.8, 1.9);
    float ridges = arm_mask(site) * (arm_ridge(site, offset, breadth) + plumes) + spur_ridges(site);
    return ridges * disc_edge(site) + ring_ridges(site, offset, breadth) + wake_plume(site);
}
