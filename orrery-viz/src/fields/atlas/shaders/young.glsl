// Young stars: clusters, the haze of those too faint to tell apart, and the halo.

const int CLUSTERS = 0, HAZE = 1, HALO = 2;

Birth born_young(float lot, uint dice) {
    if (lot < 0.45) return born_in_cluster(CLUSTERS, 0.45, dice, cluster_of(lot / 0.45, 1500.0, 6e5));
    if (lot < 0.92) return born_in_disc(HAZE, 0.47, dice, reach());
    return born_in_disc(HALO, 0.08, dice, 1.9);
}

Tracer traced_young(Birth birth, vec2 angles) {
    vec3 position = in_disc(birth, angles, birth.part == HALO ? 0.08 : 0.006);
    Site site = site_at(position.xy);
    if (birth.part == HALO) {
        float wisps = exp(0.3 * clouds(combed(site, 0.8 * arms_cotangent(), 1.0, 2.0), 6u, 3, 0.55));
        float shell = smoothstep(0.3, 1.0, site.radius) * bell(max(site.radius - 0.8, 0.0) / 0.27);
        return of_sheet(birth, position, 0.04 * p_halo * shell * wisps, 7.0);
    }
    float ridges = star_formation(site, 0.5, 1.0) + 0.05 * disc_edge(site) * smoothstep(0.1, 0.5, site.radius);
    float brightness = 0.3 * p_young * ridges * exp(-site.radius / 0.8);
    float associations = clouds(site.place * 13.0, 7u, 3, 0.75);
    // Far out, few clusters form.
    float clustered = 0.35 + 0.65 * bell(site.radius / 1.1);
    if (birth.part == HAZE) return of_sheet(birth, position, 0.55 * brightness * exp(0.3 * associations), 2.0);

    uint dice = birth.orbit_dice + 3u;
    float size = 3e-4 + 3e-3 * pow(draw(dice), 8.0);
    position += size * draw_direction(birth.own_dice) * -log(draw(birth.own_dice));
    return of_sheet(birth, position, 0.48 * clustered * brightness * exp(0.85 * min(associations, 2.2)), 0.0);
}
