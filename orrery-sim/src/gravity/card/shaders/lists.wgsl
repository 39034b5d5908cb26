// A workgroup's two lists: the cells that it has yet to meet, and the points that it has yet to sum.
// Each is a stack of ranges: the first entry, and then a count beside a tag in the upper 16 bits.
// The deepest cells stay on top, so no row ever has more than 32 there.

const TAG = 0xffff0000u;
const NEAR = 0u;
const PENDING = 64u;

var<workgroup> ranges: array<vec2u, PENDING + 32u * MOST_ROWS>;

// Adds the lanes' ranges that are not empty to the stack at `base`, and returns its new height.
fn push(base: u32, height: u32, range: vec2u) -> u32 {
    let pushing = vote(range.y > 0u);
    if range.y > 0u {
        ranges[base + height + countOneBits(pushing >> lane) - 1u] = range;
    }
    return height + countOneBits(pushing);
}

struct Taken {
    // This lane's, or `NONE`.
    entry: u32,
    tag: u32,
    // Of what is left of the stack.
    height: u32,
}

// Takes up to 32 entries off a stack.
fn take(base: u32, height: u32) -> Taken {
    workgroupBarrier();
    let slot = base + height - 1u - lane;
    var range = vec2u(0u);
    if lane < height {
        range = ranges[slot];
    }
    let end = running_sum(range.y & ~TAG);
    let begin = end - (range.y & ~TAG);
    let is_reached = range.y > 0u && begin < 32u;
    let begins = all_bits(select(0u, 1u << begin, is_reached));
    let owner = countOneBits(begins << (31u - lane)) - 1u;
    let owned = from_lane(vec2u(range.x - begin, (range.y & TAG) | end), owner);
    let last_end = offered_words[countOneBits(begins) - 1u].y & ~TAG;
    if is_reached && end > 32u {
        ranges[slot] = vec2u(range.x + 32u - begin, range.y - (32u - begin));
    }
    return Taken(select(NONE, owned.x + lane, lane < last_end), owned.y & TAG, height - countOneBits(begins) + u32(last_end > 32u));
}
