// Cuts the sorted bodies into rows of cells. A row's cells are the largest boxes of the curve that
// hold at most its number of bodies, so each row is found by itself, and nests in the next.
// The rows of sources come first, leaves at the front; the groups of targets are the last.

// More bodies than this with one key call for a longer key.
const CROWD = 64u;

var<workgroup> team_root: Root;
var<workgroup> row_counts: array<atomic<u32>, 32>;

fn box_bound(i: u32) -> u32 {
    return atomicLoad(&report[BOUNDS + i]);
}

fn gather(team: u32) {
    let place = team * THREADS + lane;
    if place < given.count {
        let body = pairs[place].y;
        sorted_coarse[place] = coarse[body];
        sorted_fine[place] = fine[body];
    }
}

fn digits_at(place: u32) -> Digits {
    return digits(team_root, unpack(sorted_coarse[place], sorted_fine[place]));
}

// The depth of the smallest box that holds two bodies. Those with one key are told apart by place.
fn depth_between(own: Digits, place: u32, other: u32) -> u32 {
    let bits = common_bits(own, digits_at(other));
    return select(bits, 30u * given.words + countLeadingZeros(place ^ other), bits >= 30u * given.words);
}

// How many bodies, from `place` on in a `direction`, share a box that is deeper than `depth`.
fn run_length(place: u32, direction: i32, depth: u32) -> u32 {
    let own = digits_at(place);
    var inside = 0u;
    var outside = select(place + 1u, given.count - place, direction > 0);
    var is_growing = true;
    while inside + 1u < outside {
        is_growing = is_growing && 4u * inside + 3u < outside;
        let distance = select((inside + outside) / 2u, 4u * inside + 3u, is_growing);
        if depth_between(own, place, u32(i32(place) + direction * i32(distance))) > depth {
            inside = distance;
        } else {
            outside = distance;
        }
    }
    return outside;
}

// For the gap before each body, finds how many bodies are in the box that is halved there.
fn find_spans(team: u32) {
    if lane == 0u {
        team_root = root();
    }
    workgroupBarrier();
    let gap = team * THREADS + lane;
    if gap == 0u || gap == given.count {
        spans[gap] = 0xffffffffu;
    } else if gap < given.count {
        let depth = depth_between(digits_at(gap), gap, gap - 1u);
        let span = run_length(gap - 1u, -1, depth) + run_length(gap, 1, depth);
        spans[gap] = span;
        if depth >= 30u * given.words && span > CROWD && given.words < MOST_WORDS {
            let bits = common_bits(digits_at(gap), digits_at(gap - 1u)) + firstLeadingBit(span);
            atomicMax(&report[WORDS_NEEDED], min(bits / 30u + 1u, MOST_WORDS));
        }
    }
}

fn most_bodies(row: u32) -> u32 {
    return select(given.leaf << (2u * row), given.group, row == given.rows);
}

fn own_spans(tile: u32) -> array<u32, EACH> {
    var own: array<u32, EACH>;
    for (var i = 0u; i < EACH; i++) {
        let gap = tile * TILE + lane * EACH + i;
        own[i] = select(0u, spans[min(gap, given.count)], gap <= given.count);
    }
    return own;
}

fn count_cuts(own: array<u32, EACH>, row: u32) -> u32 {
    var cuts = 0u;
    for (var i = 0u; i < EACH; i++) {
        cuts += u32(own[i] > most_bodies(row));
    }
    return cuts;
}

fn count_cells(tile: u32) {
    let own = own_spans(tile);
    atomicStore(&row_counts[lane % 32u], 0u);
    workgroupBarrier();
    for (var row = 0u; row <= given.rows; row++) {
        let cuts = count_cuts(own, row);
        if cuts > 0u {
            atomicAdd(&row_counts[row], cuts);
        }
    }
    workgroupBarrier();
    if lane <= given.rows {
        counts[lane * given.tiles + tile] = atomicLoad(&row_counts[lane]);
    }
}

// Writes each cell's first body and first child. Each row ends in an empty cell, so that the next
// cell always tells where those end.
fn link_cells(tile: u32) {
    let own = own_spans(tile);
    var children: array<u32, EACH>;
    var row_start = 0u;
    for (var row = 0u; row <= given.rows; row++) {
        var cell = row_start + counts[row * given.tiles + tile] + scan(count_cuts(own, row)).x;
        for (var i = 0u; i < EACH; i++) {
            if own[i] > most_bodies(row) {
                if cell < given.capacity {
                    links[cell] = vec2u(tile * TILE + lane * EACH + i, children[i]);
                }
                children[i] = cell;
                cell++;
            }
        }
        row_start += totals[row];
        if tile == 0u && lane == 0u {
            atomicStore(&report[ROWS + row + 1u], row_start);
        }
    }
}
