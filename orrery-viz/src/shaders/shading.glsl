// Where a point falls and what it adds there. The sprite and the compute path both include this.

// A point as the camera sees it. Its light is shared between two levels, which are sharper and broader
// than it, in the proportion that gives its variance exactly.
struct Spot {
    vec2 pixel; // from the corner of the grid in the middle of the picture
    vec3 light;
    int level; // the sharper one
    float broad_share;
};

// Three by three pixels of the atlas.
struct Stamp {
    ivec2 corner;
    vec3 across, up; // the weights of the columns and the rows
    vec3 light;
    ivec4 bounds; // of its level
};

uniform mat3 u_rotation;
uniform vec3 u_shift;
uniform float u_scale; // of sizes
uniform float u_inverse_distance; // 0 is orthographic
uniform vec2 u_picture;
uniform float u_seeing; // in pixels
uniform int u_top_level;
uniform ivec4 u_bounds[MAX_LEVELS];
uniform ivec4 u_middles[MAX_LEVELS]; // where each level's grid starts in the atlas

// From 0 far behind the centre to 1 far in front.
float nearness(float z) {
    return 0.5 + 0.5 * z / (1.0 + abs(z));
}

#if defined(SHADE_DEPTHS)
vec3 shade(vec3 light, vec2 pixel, float z) {
    float near = nearness(z);
    return light.r * vec3(1.0, near, near * near);
}
#elif defined(SHADE_SLICE)
uniform sampler2D u_first; // the sums of SHADE_DEPTHS
uniform vec3 u_slices; // the share of the dust in front of the nearer slice, this one and the further

vec3 shade(vec3 light, vec2 pixel, float z) {
    vec2 map = vec2(textureSize(u_first, 0));
    vec3 sums = sample_at(u_first, pixel * (map.x / u_picture.x) + 0.5 * map).rgb + TRACE_OF_DUST;
    float mean = sums.g / sums.r;
    float spread = sqrt(max(sums.b / sums.r - mean * mean, THINNEST_DUST));
    // Within 0.02 of the normal distribution's integral.
    float ahead = smoothstep(-2.0, 2.0, (mean - nearness(z)) / spread);
    vec2 sides = (ahead - u_slices.xz) / (u_slices.y - u_slices.xz);
    return light * max(min(sides.x, sides.y), 0.0);
}
#else
vec3 shade(vec3 light, vec2 pixel, float z) {
    return light;
}
#endif

float power_of_two(int exponent) {
    return intBitsToFloat((127 + exponent) << 23);
}

Spot see(Point point) {
    vec3 view = u_rotation * point.position + u_shift;
    float depth = 1.0 - view.z * u_inverse_distance;
    float zoom = 1.0 / max(depth, NEAR);
    // A point that passes the eye fades out first.
    float flux = zoom * zoom * smoothstep(NEAR, 4.0 * NEAR, depth);
    float size = min(point.size * u_scale * zoom * u_picture.x, 1e18);
    float variance = size * size + max(u_seeing * u_seeing, LEAST_VARIANCE);

    // By the time that it is merged into the finest, level n has the variance (5 * 4^n - 2) / 6.
    float growth = max(1.2 * variance + 0.4, 1.0);
    // A point broader than the top level is seen from further off, which keeps its brightness.
    float shrink = min(power_of_two(2 * u_top_level) / growth, 1.0);
    growth *= shrink;
    vec2 pixel = view.xy * (zoom * u_picture.x) * sqrt(shrink);
    int level = min(((floatBitsToInt(growth) >> 23) - 127) >> 1, u_top_level - 1);

    Spot spot;
    spot.pixel = pixel + fract(0.5 * u_picture);
    spot.light = shade(point.light * (flux * shrink), pixel, view.z);
    spot.level = level;
    spot.broad_share = min((growth * power_of_two(-2 * level) - 1.0) / 3.0, 1.0);
    return spot;
}

// The quadratic B-spline. Wherever the point is in its pixel, these have sum 1, its mean, and variance 1/4.
vec3 weights(float place) {
    return vec3(0.5 * (1.0 - place) * (1.0 - place), 0.5 + place * (1.0 - place), 0.5 * place * place);
}

// The spot's stamp in its sharper level (0) or its broader one (1).
Stamp stamp_of(Spot spot, int which) {
    int level = spot.level + which;
    float scale = power_of_two(-level);
    vec2 place = clamp(spot.pixel * scale, -1e6, 1e6);
    vec2 pixel = floor(place);

    Stamp stamp;
    stamp.corner = ivec2(pixel) - 1 + u_middles[level].xy;
    stamp.across = weights(place.x - pixel.x);
    stamp.up = weights(place.y - pixel.y);
    stamp.light = spot.light * (which == 0 ? 1.0 - spot.broad_share : spot.broad_share);
    stamp.bounds = u_bounds[level];
    return stamp;
}

bool shows(Stamp stamp) {
    return brightness(stamp.light) > 0.0
        && all(greaterThan(stamp.corner + 3, stamp.bounds.xy))
        && all(lessThan(stamp.corner, stamp.bounds.zw));
}
