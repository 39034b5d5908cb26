// The field in one group of targets, by one workgroup. Going down the tree its threads each
// meet another source cell, and add those that are far to the group's expansion. For the points that
// are left, each thread stands for `EACH` targets.

const RETRIES = 3u;
// Opening a source does nothing for the error of the group's own expansion: its parts' errors just add.
// So a cell under this many times the group's size is judged by the mass of its nearest larger ancestor.
const KIN = 0.8;

var<private> group: Group;
// The first of its bodies, and their number.
var<private> members: vec2u;
var<private> total_mass: f32;

// A thread with no target of its own repeats the last.
fn own_entry(i: u32) -> u32 {
    return members.x + min(i * 32u + lane, members.y - 1u);
}

fn enter() {
    let anchor = body_at(members.x).place;
    var high = vec4f(-1e30);
    var low = vec4f(1e30);
    for (var i = 0u; i < EACH; i++) {
        let body = body_at(own_entry(i));
        let apart = vec4f(offset(anchor, body.place), body.reach);
        high = max(high, apart);
        low = min(low, apart);
    }
    high = greatest_of_lanes(high);
    low = -greatest_of_lanes(-low);
    let centre = moved(anchor, 0.5 * (low.xyz + high.xyz));
    var extent = vec4f(0.0);
    for (var i = 0u; i < EACH; i++) {
        let body = body_at(own_entry(i));
        own[i] = vec4f(offset(centre, body.place), body.reach * body.reach);
        extent = max(extent, vec4f(abs(own[i].xyz), length(own[i].xyz)));
    }
    extent = greatest_of_lanes(extent);
    let radius = extent.w * 1.000001 + SMALLEST_LENGTH;
    let blur = radius * given.blur_share + length(centre.fine) * given.least_share + SMALLEST_LENGTH;
    group = Group(centre, radius, extent.xyz, low.w, high.w, blur);
}

// The tag of a range of cells is the mass of their kin, cut short.
fn tagged(cells: vec2u, mass: f32) -> vec2u {
    return vec2u(cells.x, cells.y | (bitcast<u32>(mass) & TAG));
}

fn push_top_row() -> u32 {
    return push(PENDING, 0u, select(vec2u(0u), tagged(cells_in(given.rows - 1u), total_mass), lane == 0u));
}

// A rough sum of blurred monopoles.
fn forecast() -> Expected {
    let first_parent = report[ROWS + 1u];
    let own_blur = group.radius * group.radius + 0.25 * group.reach * group.reach;
    var field = vec4f(0.0);
    var magnitudes = 0.0;
    var mass = 0.0;
    var pending = push_top_row();
    while pending > 0u {
        let taken = take(PENDING, pending);
        var children = vec2u(0u);
        if taken.entry != NONE {
            let source = cell_at(taken.entry);
            let apart = offset(group.centre, source.point.place);
            let square = dot(apart, apart);
            let size = source.radius * source.radius;
            if size > max(square * WIDEST_ANGLE * WIDEST_ANGLE, group.radius * group.radius * FINEST * FINEST) && taken.entry >= first_parent {
                children = children_of(taken.entry);
            } else {
                let blur = own_blur + source.spread * source.spread + 0.25 * source.point.reach * source.point.reach;
                let inverse = inverseSqrt(square + blur);
                let pull = source.point.mass * inverse * inverse;
                field += vec4f(apart * inverse * pull, source.point.mass * inverse);
                mass += source.point.mass;
                // A cell that may hold the target itself is no evidence of a force on it.
                magnitudes += select(0.0, pull, square > 2.0 * (blur + size));
            }
        }
        pending = push(PENDING, taken.height, children);
    }
    field = sum_of_lanes(field);
    let totals = sum_of_lanes(vec4f(magnitudes, mass, 0.0, 0.0));
    magnitudes = totals.x;
    total_mass = totals.y;
    return Expected(max(size_of(field.xyz), LEAST_SHARE * magnitudes), field.w, magnitudes);
}

// One of four points that together have a cell's mass, centre and second moments.
fn stand_in(index: u32, corner: u32) -> Point {
    let cell = cell_at(index);
    let terms = multipoles_of(index, cell.point.mass);
    let skew = vec3f(terms[5], terms[7], terms[8]) / cell.point.mass;
    let flat = vec2f(terms[4], terms[6]) * (2.0 / cell.point.mass);
    // A little is added along each axis, so that a flat cell's pivots stay above the rounding.
    let zz = (cell_squares[index] * 1.00003 + 1e-12 - flat.x - flat.y) / 3.0;
    let first = vec3f(flat.x + zz, skew.xy) * inverseSqrt(max(flat.x + zz, 1e-13));
    let rest = vec2f(flat.y + zz, skew.z) - first.y * first.yz;
    let second = vec3f(0.0, rest * inverseSqrt(max(rest.x, 1e-13)));
    let third = vec3f(0.0, 0.0, sqrt(max(zz - first.z * first.z - second.z * second.z, 0.0)));
    // The third moment of a tetrahedron has its sign by turns, lest those of all cells add up.
    let signs = select(vec3f(1.0), vec3f(-1.0), (vec3u(corner, corner >> 1u, corner ^ (corner >> 1u) ^ index) & vec3u(1u)) == vec3u(1u));
    let shift = (first * signs.x + second * signs.y + third * signs.z) * cell.radius;
    return Point(moved(cell.point.place, shift), 0.25 * cell.point.mass, cell.point.reach);
}

// Each cell has eight entries: the first is the cell as one point, and the last four are its stand-ins.
fn point_at(entry: u32) -> Point {
    if entry < LUMP {
        return body_at(entry);
    }
    let index = (entry - LUMP) / 8u;
    if entry % 8u == 0u {
        return cell_at(index).point;
    }
    return stand_in(index, entry % 4u);
}

// Lanes trade their expansions through the lists, which are empty by then.
const TRADED = (PENDING + 32u * MOST_ROWS) / 33u;

fn sum_expansions(terms: Terms) -> Terms {
    var sums: Terms;
    for (var first = 0u; first < LEN; first += 2u * TRADED) {
        workgroupBarrier();
        for (var row = 0u; row < TRADED; row++) {
            let term = first + 2u * row;
            if term < LEN {
                ranges[row * 33u + lane] = bitcast<vec2u>(vec2f(terms[term], terms[min(term + 1u, LEN - 1u)]));
            }
        }
        workgroupBarrier();
        if lane < TRADED {
            var sum = vec2f(0.0);
            for (var other = 0u; other < 32u; other++) {
                sum += bitcast<vec2f>(ranges[lane * 33u + other]);
            }
            ranges[lane * 33u] = bitcast<vec2u>(sum);
        }
        workgroupBarrier();
        for (var row = 0u; row < 2u * TRADED; row++) {
            if first + row < LEN {
                sums[first + row] = bitcast<f32>(ranges[row / 2u * 33u][row % 2u]);
            }
        }
    }
    return sums;
}

// Finds the `pulls`, and returns the estimated errors of their accelerations: that of all the sources in
// quadrature, and the plain sum of the lumps'.
fn descend(allowed: Allowed) -> vec2f {
    let first_parent = report[ROWS + 1u];
    var locals: Terms;
    pulls = array<vec4f, EACH>();
    var errors = vec4f(0.0);
    var near = 0u;
    var pending = push_top_row();
    while pending + near > 0u {
        let is_summing = near >= 32u || pending == 0u;
        let taken = take(select(PENDING, NEAR, is_summing), select(pending, near, is_summing));
        if is_summing {
            stage(taken.entry, group.centre, group.blur, group.reach);
            sum_staged();
            near = taken.height;
            continue;
        }
        var children = vec2u(0u);
        var points = vec2u(0u);
        let index = select(taken.entry, 0u, taken.entry == NONE);
        let source = cell_at(index);
        if taken.entry != NONE && source.point.mass > 0.0 {
            let apart = offset(source.point.place, group.centre);
            let kin = max(source.point.mass, select(0.0, bitcast<f32>(taken.tag), source.radius < KIN * group.radius));
            var error = expansion_error(group, source, kin, apart, allowed);
            if error >= 0.0 {
                error *= sqrt(source.point.mass / kin);
                let inverse = inverse_distance(dot(apart, apart), pow2(max(group.reach, source.point.reach)));
                let factors = inverse * vec3f(1.0, inverse, group.radius);
                locals = with_source(locals, multipoles_of(index, source.point.mass), source.radius * inverse, apart * inverse, factors);
            } else {
                let bodies = bodies_of(index);
                let is_foreign = bodies.x + bodies.y <= members.x || members.x + members.y <= bodies.x;
                let lumped = lump_errors(group, source, is_foreign, apart, allowed);
                let is_leaf = index < first_parent;
                let parts = select(children_of(index), bodies, is_leaf);
                if is_leaf && lumped.x >= 0.0 {
                    error = lumped.x;
                    errors.y += error;
                    points = vec2u(LUMP + 8u * index, 1u);
                } else if lumped.y >= 0.0 && bodies.y > 4u {
                    error = lumped.y;
                    points = vec2u(LUMP + 8u * index + 4u, 4u);
                } else if is_leaf {
                    points = parts;
                } else {
                    children = tagged(parts, kin);
                }
            }
            errors.x += pow2(max(error, 0.0));
        }
        pending = push(PENDING, taken.height, children);
        near = push(NEAR, near, points);
    }
    // A software driver may break off a loop that runs for too long.
    if pending + near > 0u {
        report[UNFINISHED] = 1u;
    }
    locals = sum_expansions(locals);
    for (var i = 0u; i < EACH; i++) {
        pulls[i] += field_at(locals, own[i].xyz / group.radius, group.radius);
    }
    errors = sum_of_lanes(errors);
    return vec2f(sqrt(errors.x), errors.y) / allowed.per_acceleration;
}

fn pow2(x: f32) -> f32 {
    return x * x;
}

fn has_active_member() -> bool {
    var is_active = false;
    for (var i = 0u; i < EACH; i++) {
        is_active |= levels[pairs[own_entry(i)].y] <= given.ceiling;
    }
    return vote(is_active) != 0u;
}

// The group's least acceleration and depth, from each thread's. The very least acceleration counts
// `lenience` times: among millions some force always cancels by chance, and the card would wait for it.
fn lenient_least(own: vec2f, floor: f32) -> vec2f {
    let least = -greatest_of_lanes(-own.xyxy).xy;
    let next = -greatest_of_lanes(-vec4f(select(own.x, 3e38, own.x == least.x))).x;
    return vec2f(clamp(next, floor, max(least.x, floor) * given.lenience), least.y);
}

fn solve() {
    enter();
    var expected = forecast();
    for (var attempt = 0u; attempt <= RETRIES + 1u; attempt++) {
        let errors = descend(allowed_for(expected));
        // The least acceleration, and the least depth.
        var least = vec2f(3e38);
        for (var i = 0u; i < EACH; i++) {
            least = min(least, vec2f(size_of(pulls[i].xyz), pulls[i].w));
        }
        let floor = CANCELLATION_FLOOR * expected.magnitudes;
        let lenient = lenient_least(least, floor);
        let judged = select(lenient, max(least, vec2f(floor, 0.0)), attempt == 0u);
        // A second way out of this loop costs the whole walk a sixth of its speed on NVIDIA's driver.
        if vote(is_doubtful(judged, expected, errors)) == 0u {
            break;
        }
        // The last attempt allows no error, and so sums every pair.
        expected.acceleration = select(0.0, 0.15 * min(lenient.x, expected.acceleration), attempt < RETRIES);
        expected.depth = min(lenient.y, expected.depth);
    }
    for (var i = 0u; i < EACH; i++) {
        if i * 32u + lane < members.y {
            field[pairs[own_entry(i)].y] = pulls[i];
        }
    }
}

fn walk(team: u32) {
    if is_spoilt() {
        return;
    }
    let groups = cells_in(given.rows);
    for (var i = given.first + team; i < groups.y; i += given.stride) {
        members = bodies_of(groups.x + i);
        if given.ceiling == EVERY_LEVEL || has_active_member() {
            solve();
        }
    }
}
