// A stable radix sort of `pairs` of a key's word and a body's index, eight bits at a time.
// A workgroup has a thread for each value of a digit, and takes one tile.

const SQUADS = THREADS / 32u;

var<workgroup> shared_words: array<atomic<u32>, 2u * TILE>;
var<workgroup> destinations: array<u32, THREADS>;

fn box_bound(i: u32) -> u32 {
    return atomicLoad(&report[BOUNDS + i]);
}

fn find_bounds(team: u32) {
    var high = vec3i(-BIAS);
    var low = vec3i(BIAS);
    for (var body = team * THREADS + lane; body < given.count; body += given.teams * THREADS) {
        high = max(high, coarse[body].xyz);
        low = min(low, coarse[body].xyz);
    }
    atomicStore(&shared_words[lane], 0u);
    workgroupBarrier();
    for (var axis = 0u; axis < 3u; axis++) {
        atomicMax(&shared_words[axis], bitcast<u32>(high[axis] + BIAS));
        atomicMax(&shared_words[axis + 3u], bitcast<u32>(BIAS - low[axis]));
    }
    workgroupBarrier();
    if lane < 6u {
        atomicMax(&report[BOUNDS + lane], atomicLoad(&shared_words[lane]));
    }
}

var<workgroup> team_root: Root;

// Gives each pair its body's next word. The last word is sorted first.
fn fetch_keys(team: u32) {
    if lane == 0u {
        team_root = root();
    }
    workgroupBarrier();
    let place = team * THREADS + lane;
    if place < given.count {
        var body = place;
        if given.word + 1u < given.words {
            body = pairs[place].y;
        }
        let point = unpack(coarse[body], fine[body]);
        pairs[place] = vec2u(key_word(digits(team_root, point), given.word), body);
    }
}

fn digit_of(key: u32) -> u32 {
    return (key >> given.shift) & 255u;
}

fn count_digits(tile: u32) {
    atomicStore(&shared_words[lane], 0u);
    workgroupBarrier();
    for (var i = 0u; i < EACH; i++) {
        let place = tile * TILE + i * THREADS + lane;
        if place < given.count {
            atomicAdd(&shared_words[digit_of(pairs[place].x)], 1u);
        }
    }
    workgroupBarrier();
    counts[lane * given.tiles + tile] = atomicLoad(&shared_words[lane]);
}

// Sorts a tile in shared memory, so that the pairs of each digit are written side by side.
fn scatter(tile: u32) {
    let squad = lane / 32u;
    let own_bit = 1u << (lane % 32u);
    var own: array<vec2u, EACH>;
    for (var i = 0u; i < EACH; i++) {
        let place = tile * TILE + (squad * EACH + i) * 32u + lane % 32u;
        own[i] = vec2u(0xffffffffu);
        if place < given.count {
            own[i] = pairs[place];
        }
    }
    // For each squad and digit: how many pairs have had it, and which threads have it now.
    for (var i = lane; i < 2u * TILE; i += THREADS) {
        atomicStore(&shared_words[i], 0u);
    }
    workgroupBarrier();
    var ranks: array<u32, EACH>;
    for (var i = 0u; i < EACH; i++) {
        let slot = squad * THREADS + digit_of(own[i].x);
        atomicOr(&shared_words[TILE + slot], own_bit);
        workgroupBarrier();
        let peers = atomicLoad(&shared_words[TILE + slot]);
        ranks[i] = atomicLoad(&shared_words[slot]) + countOneBits(peers & (own_bit - 1u));
        workgroupBarrier();
        if (peers ^ own_bit) < own_bit {
            atomicStore(&shared_words[slot], ranks[i] + 1u);
            atomicStore(&shared_words[TILE + slot], 0u);
        }
        workgroupBarrier();
    }
    var before: array<u32, SQUADS>;
    var in_tile = 0u;
    for (var other = 0u; other < SQUADS; other++) {
        before[other] = in_tile;
        in_tile += atomicLoad(&shared_words[other * THREADS + lane]);
    }
    let start = scan(in_tile).x;
    destinations[lane] = scan(totals[lane]).x + counts[lane * given.tiles + tile] - start;
    for (var other = 0u; other < SQUADS; other++) {
        atomicStore(&shared_words[other * THREADS + lane], start + before[other]);
    }
    workgroupBarrier();
    for (var i = 0u; i < EACH; i++) {
        ranks[i] += atomicLoad(&shared_words[squad * THREADS + digit_of(own[i].x)]);
    }
    workgroupBarrier();
    for (var i = 0u; i < EACH; i++) {
        atomicStore(&shared_words[ranks[i]], own[i].x);
        atomicStore(&shared_words[TILE + ranks[i]], own[i].y);
    }
    workgroupBarrier();
    for (var i = 0u; i < EACH; i++) {
        let rank = i * THREADS + lane;
        if tile * TILE + rank < given.count {
            let key = atomicLoad(&shared_words[rank]);
            sorted_pairs[destinations[digit_of(key)] + rank] = vec2u(key, atomicLoad(&shared_words[TILE + rank]));
        }
    }
}
