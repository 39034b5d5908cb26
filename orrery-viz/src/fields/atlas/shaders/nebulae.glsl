// Glowing hydrogen: knots about the brightest clusters, a haze along the arms, and the veil over the poles.

const int KNOTS = 0, GAS = 1, VEIL = 2;

Birth born_nebula(float lot, uint dice) {
    float in_veil = 0.4 * min(4.0 * p_veil, 1.0), in_knots = 0.75 - in_veil;
    if (lot < in_knots) return born_in_cluster(KNOTS, in_knots, dice, cluster_of(lot / in_knots, 250.0, 1.2e4));
    if (lot < 0.75) return born_in_disc(VEIL, in_veil, dice, 1.1);
    return born_in_disc(GAS, 0.25, dice, reach());
}

// Over each pole, three nested shells of twisted filaments. The orbit's radius is the height here.
Tracer of_veil(Birth birth, vec2 angles) {
    uint dice = birth.own_dice;
    float height = birth.radius, side = draw(dice) < 0.5 ? -1.0 : 1.0, shell = floor(3.0 * draw(dice));
    vec2 around = into_pattern(heading(angles.x + 0.9 * height * (shell - 1.0))), own = vec2(9.0 * side, 7.0 * shell);
    float billow = clouds(1.2 * around + own + vec2(4.0 * height, 0.0), 8u, 2, 0.5);
    float filaments = exp(-4.0 * abs(clouds(around * (0.8 + 1.9 * height) + own + 0.07 * billow, 9u, 4, 0.65)));
    float patches = smoothstep(-0.8, 1.8, billow) * exp(0.5 * noise(6.0 * around + 18.0 * height, 16u));
    float width = (0.2 + 0.14 * shell) * pow(height, 0.6) * (1.0 - 0.25 * height);
    width *= 1.0 + 0.05 * billow + 0.04 * cos(angles.y);
    float fading = exp(-height / 0.7) * (1.0 - smoothstep(0.5, 1.1, height));
    float light = 0.11 * p_veil * (0.5 + 6.0 * filaments * patches) * fading;
    vec3 position = vec3(width * heading(angles.x), side * height);
    return Tracer(position, light / birth.share, 2.4 * sqrt((0.2 + height) / birth.share));
}

Tracer traced_nebula(Birth birth, vec2 angles) {
    if (birth.part == VEIL) return of_veil(birth, angles);
    vec3 position = in_disc(birth, angles, 0.006);
    Site site = site_at(position.xy);
    float ridges = star_formation(site, 0.1, 0.75);
    float brightness = 0.17 * p_nebulae * ridges * min(ridges, 1.0) * exp(-site.radius / 0.8) * bell(site.radius / 1.1);
    float patches = min(clouds(site.place * 13.0, 7u, 3, 0.75), 2.0);
    if (birth.part == GAS) return of_sheet(birth, position, 0.15 * brightness * exp(0.9 * patches), 1.6);

    // A knot is a few blisters of different sizes.
    uint dice = birth.orbit_dice + 4u;
    float size = 0.0015 + 0.007 * pow(draw(dice), 2.0);
    dice += uint(5.0 * draw(birth.own_dice));
    position += size * 1.3 * draw_direction(dice) * draw(dice);
    size *= 0.25 + 0.6 * draw(dice);
    position += size * draw_direction(birth.own_dice) * (0.3 - 0.7 * log(draw(birth.own_dice)));
    Tracer tracer = of_sheet(birth, position, brightness * exp(0.6 * patches), 0.0);
    tracer.spread = 70.0 * size;
    return tracer;
}
