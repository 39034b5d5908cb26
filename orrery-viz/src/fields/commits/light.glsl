// The light of the galaxy. Only commits are sharp; the haze, the disc and the bulge are smooth.

const vec3 OLD_LIGHT = vec3(1.35, 0.82, 0.42);
const vec3 KNOT_LIGHT = vec3(1.9, 0.36, 0.62);
const vec3 LIT_LIGHT = vec3(1.7, 0.88, 0.2);
// The light of each part in all, for a history of TYPICAL_COMMITS.
const float STARS = 0.026, HAZE = 0.026, DISC = 0.11, BULGE = 0.024;
const float TYPICAL_COMMITS = 6e4;
const float THICKNESS = 0.004;
const uint WISP_POINTS = 80u;

struct Arm {
    float number, first, count, tip, strands;
    vec3 tint;
};

Arm arm_of(float number) {
    uint row = 2u * uint(number);
    vec4 extent = item(t_arms, row);
    return Arm(number, extent.x, extent.y, extent.z, extent.w, item(t_arms, row + 1u).rgb);
}

// How much of the light an arm has beside the average one. Small repositories get more than is due.
float standing(Arm arm) {
    return min(pow(arm.count * ARMS / float(u_stars), 0.4), 3.0);
}

// What is left of anything but the selected arm.
float backstage() {
    return u_lit_arm < 0 ? 1.0 : 0.12;
}

// The colour and strength of an arm's light at a place.
vec3 arm_light(Arm arm, vec2 polar) {
    vec3 colour = mix(OLD_LIGHT, arm.tint, smoothstep(0.08, 0.5, polar.x));
    // The more arms there are, the further one must stand out to be seen among them.
    float emphasis = 1.6 + 0.03 * min(ARMS, 300.0);
    if (int(arm.number) == u_lit_arm) {
        // A pulse runs from the first commit to the last.
        float behind = fract(turns(0.2) - polar.x / arm.tip);
        float pulse = smoothstep(0.0, 0.03, behind) * exp(-9.0 * behind);
        return mix(colour, LIT_LIGHT, 0.9) * emphasis * (0.7 + 1.5 * pulse) / standing(arm);
    }
    float strength = mix(0.4, 2.2, wave(polar)) * backstage();
    return colour * (int(arm.number) == u_hovered ? emphasis * (0.8 + strength) : strength);
}

// Image 0 is the commit. Image 1 is a halo if it is bright, or a rosy knot if it ends a strand.
Point star(uint id, int image) {
    vec4 row = item(t_stars, id), luck = chance(id, 0u);
    Arm arm = arm_of(row.z);
    vec2 polar = on_arm(row.z, row.x, row.y);
    vec3 position = vec3(on_disc(polar), THICKNESS * (luck.z - luck.w));

    // A long history is brighter than a short one, though not in proportion.
    float share = standing(arm) / (ARMS * arm.count) * pow(float(u_stars) / TYPICAL_COMMITS, 0.15);
    // As among real stars, most are faint and a few are bright.
    float magnitude = 0.2 * pow(luck.x + 0.002 + 2.0 / arm.count, -0.95);
    vec3 tinge = mix(vec3(1.0), luck.y < 0.2 ? vec3(2.2, 1.1, 0.4) : vec3(1.3, 1.1, 0.85), luck.z);
    vec3 light = arm_light(arm, polar) * (STARS * share * magnitude);
    if (image == 0) return Point(position, 0.0, light * tinge);
    if (row.w > 0.0) {
        // However many strands there are, their knots take only a little of the light.
        float knot = min(share * min(0.1 * arm.count / arm.strands, 12.0), 5e-4);
        float glow = brightness(arm_light(arm, polar)) * STARS * knot;
        return Point(position, 0.0012 + 0.003 * luck.y, KNOT_LIGHT * glow * (0.2 + luck.y));
    }
    return magnitude > 3.0 || arm.count < 1e3 ? Point(position, 0.003, 0.6 * light * tinge) : NO_POINT;
}

Point haze(uint id) {
    uint arms = uint(ARMS), each = HAZE_POINTS / arms;
    if (id >= each * arms) return NO_POINT;
    Arm arm = arm_of(float(id / each));
    vec4 luck = chance(id, 1u);
    vec2 stray = normal_pair(luck.yz);
    float along = (float(id % each) + luck.x) / float(each);
    float radius, across, breadth, strength = 1.0;
    if (luck.w < 0.6 * smoothstep(20.0, 600.0, arm.count)) {
        // Where commits are many it follows them, and shows their strands and busy spells.
        vec4 row = item(t_stars, uint(arm.first + min(along * arm.count, arm.count - 1.0)));
        radius = row.x * exp(0.004 * stray.x);
        across = row.y;
        breadth = 0.1;
    } else {
        // The rest is combed into wisps, so that an arm of a few commits has a body too.
        vec4 wisp = chance(id / WISP_POINTS, 3u);
        along = clamp(along + 0.025 * stray.x, 0.0, 1.0);
        radius = mix(INNER_RADIUS, arm.tip, along);
        across = 1.1 * (wisp.x - wisp.y);
        breadth = mix(0.13, 0.6, wisp.z);
        strength = 3.0 * wisp.w * wisp.w;
    }
    vec2 polar = on_arm(arm.number, radius, across);
    float size = max(breadth * radius * SPREAD / WINDING, 0.0012 + 2.0 / float(each));
    float fade = (1.0 - smoothstep(0.75, 1.02, along)) * smoothstep(0.0, 0.06, along);
    // Lit as strongly as its stars, the haze of a broad arm would drown them.
    if (int(arm.number) == u_lit_arm) strength *= ARMS / (ARMS + 5.0);
    float share = standing(arm) * strength * fade / float(HAZE_POINTS);
    return Point(vec3(on_disc(polar), 0.0), size, arm_light(arm, polar) * (HAZE * share));
}

// Image 0 is of the disc, which the wave lights between the arms too. Image 1 is of the bulge.
Point glow(uint id, int image) {
    // A sunflower's seeds cover a disc more smoothly than chance does.
    float rank = (float(id) + 0.5) / float(DISC_POINTS);
    float angle = TAU * float(id * 2654435769u) / 4294967296.0;
    float share = sqrt(backstage()) / float(DISC_POINTS);
    if (image == 1) {
        float radius = 0.075 * pow(rank / (1.02 - rank), 0.62);
        vec3 position = vec3(on_disc(vec2(radius, angle)), 0.3 * radius * (chance(id, 2u).x - 0.5));
        return Point(position, 0.002 + 0.2 * radius, OLD_LIGHT * (BULGE * share));
    }
    vec2 polar = vec2(1.3 * pow(rank, 0.8), angle);
    vec3 colour = mix(OLD_LIGHT, vec3(0.26, 0.5, 1.5), smoothstep(0.08, 0.55, polar.x));
    // Beside a few arms, strong crests would pass for two more.
    float crests = mix(wave(polar), 0.25, 0.45 / ARMS);
    float strength = mix(0.25, 2.6, crests) * exp(-1.25 * polar.x) * (1.0 - smoothstep(0.5, 1.3, polar.x));
    return Point(vec3(on_disc(polar), 0.0), 0.018, colour * (DISC * share * strength));
}

Point light_of(uint id, int image) {
    Point point;
    if (id < u_stars) {
        point = star(id, image);
    } else if (id < u_stars + HAZE_POINTS) {
        point = image == 0 ? haze(id - u_stars) : NO_POINT;
    } else {
        point = glow(id - u_stars - HAZE_POINTS, image);
    }
    point.light *= float(u_count);
    return point;
}
