// Follows a field's code: which identities a batch draws, and their state.

uniform uint u_first_id;
uniform uint u_ids;
uniform uint u_members; // of each flock

#if defined(KEEPS_STATE)
layout(std430, binding = POINTS_BINDING) buffer States {
    uint states[];
};

uint state_of(uint id) {
    return states[id - u_first_id];
}
#elif defined(HAS_STATE)
uint state_of(uint id) {
    return advance(id, 0u);
}
#else
uint state_of(uint id) {
    return 0u;
}
#endif

// A block's slots go round it in steps of the golden ratio, so that any number of them is spread evenly
// and one more only adds one. Each block starts elsewhere.
const uint GOLDEN_STEP = 157u, GOLDEN_STEP_INVERSE = 181u;

bool is_selected(uint id) {
    return (id - hash(id / SLOTS)) * GOLDEN_STEP_INVERSE % SLOTS < u_slots;
}

// It may lie beyond the batch, if that ends within a block or a round of the flocks.
uint selected_id(uint index) {
    if (FLOCKS > 1u) return u_first_id + index % u_members * FLOCKS + index / u_members;
    uint block = u_first_id / SLOTS + index / u_slots;
    return block * SLOTS + (index % u_slots * GOLDEN_STEP + hash(block)) % SLOTS;
}

// One NaN would spread through the glow to much of the picture.
Point in_quanta(Point point) {
    float all_of_it = dot(abs(point.position) + abs(point.light), vec3(1.0)) + abs(point.size);
    if ((floatBitsToUint(all_of_it) & 0x7fffffffu) > floatBitsToUint(1e30)) return NO_POINT;
    point.light = clamp(point.light, 0.0, 1e10) * POINT_QUANTA;
    return point;
}

Point point_at(int index, int image) {
    uint id = selected_id(uint(index));
    if (id - u_first_id >= u_ids) return NO_POINT;
#ifdef OF_DUST
    Point point = dust_of(id);
    point.light = point.light.rrr;
#else
    Point point = light_of(id, image);
#endif
    return in_quanta(point);
}
