// Stamps a group of points. Pixels are first summed in shared memory, where the group's points, if they
// are close together, meet each other and no others; the atlas then takes one addition for each.

layout(local_size_x = GROUP_THREADS) in;

uniform int u_points;

// A slot belongs to the first pixel that asks for it, and holds only low words.
const uint NO_OWNER = 0xffffffffu;
shared uint owners[CACHE_SLOTS];
shared uint cache[CHANNELS * CACHE_SLOTS];

// Odd and even levels have half the slots each, in rows whose odd length spreads a patch over the banks.
int slot_of(ivec2 pixel, int level) {
    return ((pixel.x + 37 * pixel.y) & (CACHE_SLOTS / 2 - 1)) + (level & 1) * (CACHE_SLOTS / 2);
}

// In the other half, which sharp stars leave empty, and half a row along.
int second_choice(int slot) {
    return (slot + CACHE_SLOTS / 2 + 18) % CACHE_SLOTS;
}

bool claim(int slot, ivec2 pixel) {
    uint name = uint(pixel.x | pixel.y << 16);
    uint owner = owners[slot];
    if (owner == NO_OWNER) owner = atomicCompSwap(owners[slot], NO_OWNER, name);
    return owner == name || owner == NO_OWNER;
}

// Returns what the words were before.
uvec3 add_low(ivec2 pixel, uvec3 low) {
    uvec3 before = uvec3(0u);
    for (int c = 0; c < CHANNELS; c++) before[c] = imageAtomicAdd(u_counters, ivec3(pixel, 2 * c), low[c]);
    return before;
}

// Adds `high`, and the carry from adding `low` to `before`.
void add_high(ivec2 pixel, uvec3 high, uvec3 low, uvec3 before) {
    high += uvec3(greaterThan(before, ~low));
    if (high == uvec3(0u)) return;
    for (int c = 0; c < CHANNELS; c++) imageAtomicAdd(u_counters, ivec3(pixel, 2 * c + 1), high[c]);
}

void press(Stamp stamp, int level) {
    bool is_bright = brightness(stamp.light) >= WORD;
    // Neighbouring threads start at different taps, or in a cusp they would all wait for one slot.
    int thread = int(gl_LocalInvocationIndex);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            ivec2 tap = ivec2(column + thread, row + thread / 3) % 3;
            ivec2 pixel = stamp.corner + tap;
            if (any(lessThan(pixel, stamp.bounds.xy)) || any(greaterThanEqual(pixel, stamp.bounds.zw))) continue;

            vec3 quanta = stamp.light * (pick(stamp.across, tap.x) * pick(stamp.up, tap.y));
            uvec3 high = uvec3(0u);
            if (is_bright) {
                high = uvec3(quanta * (1.0 / WORD));
                quanta -= vec3(high) * WORD;
            }
            uvec3 low = uvec3(quanta + 0.5);
            uvec3 before = uvec3(0u);
            int slot = slot_of(pixel, level);
            bool is_cached = claim(slot, pixel);
            if (!is_cached) {
                slot = second_choice(slot);
                is_cached = claim(slot, pixel);
            }
            if (is_cached) {
                for (int c = 0; c < CHANNELS; c++) before[c] = atomicAdd(cache[c * CACHE_SLOTS + slot], low[c]);
            } else {
                before = add_low(pixel, low);
            }
            add_high(pixel, high, low, before);
        }
    }
}

void main() {
    int thread = int(gl_LocalInvocationIndex);
    for (int slot = thread; slot < CACHE_SLOTS; slot += GROUP_THREADS) {
        owners[slot] = NO_OWNER;
        for (int c = 0; c < CHANNELS; c++) cache[c * CACHE_SLOTS + slot] = 0u;
    }
    memoryBarrierShared();
    barrier();

    int first = int(gl_WorkGroupID.x) * GROUP_POINTS;
    int end = min(first + GROUP_POINTS, u_points);
    for (int index = first + thread; index < end; index += GROUP_THREADS) {
        Spot spot = see(point_at(index, int(gl_WorkGroupID.y)));
        for (int which = 0; which < 2; which++) {
            Stamp stamp = stamp_of(spot, which);
            if (shows(stamp)) press(stamp, spot.level + which);
        }
    }
    memoryBarrierShared();
    barrier();

    for (int slot = thread; slot < CACHE_SLOTS; slot += GROUP_THREADS) {
        uint owner = owners[slot];
        if (owner == NO_OWNER) continue;
        ivec2 pixel = ivec2(owner & 0xffffu, owner >> 16);
        uvec3 low = uvec3(0u);
        for (int c = 0; c < CHANNELS; c++) low[c] = cache[c * CACHE_SLOTS + slot];
        add_high(pixel, uvec3(0u), low, add_low(pixel, low));
    }
}
