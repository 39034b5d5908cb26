// Old stars: the disc, the bulge and the bar.

const int DISC = 0, BULGE = 1, BAR = 2;

Birth born_old(float lot, uint dice) {
    float in_bar = 0.12 * min(4.0 * p_bar, 1.0);
    if (lot < 0.25) return born_in_sphere(BULGE, 0.25, dice, p_bulge_radius);
    if (lot < 0.25 + in_bar) return born_in_disc(BAR, in_bar, dice, 1.35 * p_arm_start);
    return born_in_exponential(DISC, 0.75 - in_bar, dice, 0.3);
}

Tracer traced_old(Birth birth, vec2 angles) {
    if (birth.part == BULGE) {
        float light = 0.1 * p_bulge * bell(birth.radius / 0.6) / birth.share;
        return Tracer(in_sphere(birth, angles) * vec3(1.0, 1.0, 0.7), light, 4.0 * sqrt(birth.area / birth.share));
    }
    vec3 position = in_disc(birth, angles, 0.022);
    if (birth.part == BAR) {
        position.xy = out_of_pattern(into_pattern(position.xy) * vec2(1.0, 0.27));
        return Tracer(position, 0.035 * p_bar / birth.share, 4.0 * sqrt(0.3 * birth.area / birth.share));
    }
    Site site = site_at(position.xy);
    float wave = arm_mask(site) * arm_ridge(site, 0.0, 1.7) + ring_ridges(site, 0.0, 1.7);
    // A bar sweeps up the stars beside it.
    float swept = 1.0 - 0.75 * p_bar * bell(site.radius / (0.8 * p_arm_start));
    float smooth_disc = exp(-site.radius / 0.23) * (1.0 - smoothstep(0.75, 1.45, site.radius));
    return of_sheet(birth, position, p_disc * smooth_disc * swept * (0.45 + 0.9 * wave), 3.6);
}
