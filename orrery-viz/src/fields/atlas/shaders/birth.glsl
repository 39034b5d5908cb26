// The ways in which the parts of a family are spread. Each gives a radius and the area that goes with it.

// Where a tracer is now, and how it shines.
struct Tracer {
    vec3 position;
    float light; // or the cross section of dust, if it were the only one of its family
    float spread; // its size, if it were the only one; 0 for a point
};

Birth begin_birth(int part, float share, uint dice) {
    return Birth(part, share, 0.0, 0.0, hash(dice + 1u), hash(dice + 2u));
}

// Even out to half the `reach`, and thinning to nothing there.
Birth born_in_disc(int part, float share, uint dice, float reach) {
    Birth birth = begin_birth(part, share, dice);
    float along = draw(dice) + draw(dice);
    birth.radius = 0.5 * along * reach;
    birth.area = 0.25 * TAU * reach * reach * along / max(min(along, 2.0 - along), 0.02);
    return birth;
}

Birth born_in_exponential(int part, float share, uint dice, float scale) {
    Birth birth = begin_birth(part, share, dice);
    float chance = draw(dice) * draw(dice);
    birth.radius = -scale * log(chance);
    birth.area = TAU * scale * scale / chance;
    return birth;
}

// Hernquist's sphere, out to a hundred times its `scale`.
Birth born_in_sphere(int part, float share, uint dice, float scale) {
    Birth birth = begin_birth(part, share, dice);
    float root = 0.99 * sqrt(draw(dice));
    birth.radius = scale * root / (1.0 - root);
    birth.area = 0.5 * TAU * pow(birth.radius + scale, 3.0) / scale;
    return birth;
}

// The cluster that a tracer joins, by its `lot` from 0 to 1. The members, and so the light, of the nth are
// in proportion to 1 / (n + brightest), as in real galaxies. More tracers draw the same clusters better.
uint cluster_of(float lot, float brightest, float count) {
    return uint(brightest * (pow(count / brightest + 1.0, lot) - 1.0));
}

Birth born_in_cluster(int part, float share, uint dice, uint cluster) {
    Birth birth = born_in_disc(part, share, hash(cluster + hash(u_seed)), reach());
    birth.own_dice = dice;
    return birth;
}

// A tracer that stands for its area of a smooth sheet, and overlaps its neighbours by `softness`.
Tracer of_sheet(Birth birth, vec3 position, float surface_brightness, float softness) {
    float area = birth.area / birth.share;
    return Tracer(position, surface_brightness * area, softness * sqrt(area));
}
