// Dust: lanes on the inner edges of the arms and along the bar, feathers across them, and a web between.

Birth born_dust(uint dice) {
    return born_in_disc(0, 1.0, dice, 1.25 + 0.2 * p_wake);
}

// Two lanes that leave the centre along the bar's leading edges, and bend round to its ends.
float bar_lanes(Site site) {
    vec2 place = site.place * sign(site.place.x) / p_arm_start;
    float course = 0.3 * sqrt(place.x) * (1.25 - place.x * place.x * place.x);
    float ends = smoothstep(0.0, 0.15, place.x) * (1.0 - smoothstep(0.9, 1.2, place.x));
    return ends * bell((place.y - course - 0.06) / (0.035 + 0.04 * place.x));
}

Tracer traced_dust(Birth birth, vec2 angles) {
    vec3 position = in_disc(birth, angles, 0.003);
    Site site = site_at(position.xy);
    // Turbulence frays every edge.
    vec2 fraying = vec2(clouds(site.place * 11.0, 10u, 3, 0.55), clouds(site.place * 11.0, 11u, 3, 0.55));
    site = site_of(site.place + 0.008 * (0.3 + site.radius) * fraying);

    float strands = clouds(combed(site, 0.8 * arms_cotangent(), 2.0, 8.0), 15u, 3, 0.6);
    float lanes = arm_ridge(site, -0.8 + 0.3 * strands, 0.3) * (0.25 + smoothstep(-1.0, 1.0, fraying.x + strands))
        + 0.45 * arm_ridge(site, -0.5, 1.3) * bell(strands / 0.35) + 0.07 * arm_ridge(site, -0.7, 1.1);
    float plumes = p_feathers * bell((feather_wave(site) + 0.6) / 0.28) * arm_ridge(site, 0.6, 1.8);
    float web = bell(clouds(combed(site, 0.6 * arms_cotangent(), 1.3, 6.0), 12u, 4, 0.5) / 0.24);
    float inward = mix(0.6 * (1.0 - p_bar), 1.0, smoothstep(0.7 * p_arm_start, 1.1 * p_arm_start, site.radius));
    float arches = 1.3 * bar_lanes(site) + 1.1 * inward * arm_ridge(site, -0.6, 0.4);
    float depth = inward * (1.5 * lanes + 0.7 * plumes) + (0.3 + 1.2 * p_flocculence) * web * (0.4 + 0.6 * inward)
        + p_bar * arches + 0.9 * ring_ridges(site, -1.0, 0.45) + 0.04;
    float clumps = exp(0.68 * clouds(combed(site, 0.7, 1.0, 15.0), 13u, 5, 0.85));
    float extent = smoothstep(0.01, 0.09, site.radius) * (1.0 - smoothstep(0.45, 1.2, site.radius));
    return of_sheet(birth, position, p_dust * depth * clumps * extent, 1.7);
}
