// Adds each selected point of one FAMILY to a single pixel of a plane. The pixel is one of the eighteen that
// its stamps cover, taken by chance in proportion to their weights. So on average it is those stamps.

layout(local_size_x = GROUP_THREADS) in;

uniform ivec2 u_blocks; // the family's first in each cycle, and how many it has
uniform float u_light_per_point; // of one that gives 1

int tap_by_lot(vec3 weights, float lot) {
    return int(lot >= weights.x) + int(lot >= weights.x + weights.y);
}

void main() {
    uvec2 blocks = uvec2(u_blocks);
    uint nth = gl_GlobalInvocationID.x / u_slots;
    uint block = nth / blocks.y * CYCLE_BLOCKS + blocks.x + nth % blocks.y;
    uint id = selected_id(block * u_slots + gl_GlobalInvocationID.x % u_slots);
    if (block * SLOTS >= u_ids || id - u_first_id >= u_ids) return;

    Point point = tracer_of(id, FAMILY);
    Spot spot = see(point);
    vec4 lots = chance(id, 0x706c616eu);
    Stamp stamp = stamp_of(spot, int(lots.x < spot.broad_share));
    ivec2 pixel = stamp.corner + ivec2(tap_by_lot(stamp.across, lots.y), tap_by_lot(stamp.up, lots.z));
    if (any(lessThan(pixel, stamp.bounds.xy)) || any(greaterThanEqual(pixel, stamp.bounds.zw))) return;

    // Rounding by chance loses nothing of the faintest. A NaN fails the comparison.
    float counts = spot.light.r * (u_light_per_point * WORD / fullest_pixel()) + fract(4096.0 * lots.w);
    int shard = int(lots.w < point.light.g);
    if (counts >= 1.0) imageAtomicAdd(u_counters, ivec3(pixel, FAMILY + FAMILIES * shard), uint(min(counts, 1e9)));
}
