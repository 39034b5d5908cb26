// The upward pass: the centre, size and multipoles of each cell in one row.

// The most bodies in a cell whose size is found from them, and not from its children.
const MEASURED = 128u;

// A body, as a cell of no size, or a cell.
fn part(index: u32, is_body: bool) -> Cell {
    if is_body {
        let body = body_at(index);
        return Cell(body, 0.0, 0.0, 0.0, body.reach);
    }
    return cell_at(index);
}

// Finds the mass, the centre and the softenings, and the radius to within a factor of two.
fn weigh(parts: vec2u, are_bodies: bool) -> Cell {
    var whole: Cell;
    var moment = vec3f(0.0);
    for (var i = parts.x; i < parts.x + parts.y; i++) {
        let one = part(i, are_bodies);
        if whole.point.mass == 0.0 {
            whole = one;
        } else if one.point.mass > 0.0 {
            let apart = offset(whole.point.place, one.point.place);
            moment += apart * one.point.mass;
            whole.point.mass += one.point.mass;
            whole.point.reach = max(whole.point.reach, one.point.reach);
            whole.least_reach = min(whole.least_reach, one.least_reach);
            whole.radius = max(whole.radius, length(apart) + one.radius);
        }
    }
    whole.point.place = moved(whole.point.place, moment / max(whole.point.mass, 1e-30));
    whole.radius += SMALLEST_LENGTH;
    return whole;
}

// The radius and the spread of a `whole` that has been weighed.
fn extent(whole: Cell, parts: vec2u, are_bodies: bool) -> vec2f {
    var radius = 0.0;
    var moment = 0.0;
    for (var i = parts.x; i < parts.x + parts.y; i++) {
        let one = part(i, are_bodies);
        if one.point.mass > 0.0 {
            let distance = length(offset(whole.point.place, one.point.place));
            let share = length(vec2f(distance, one.spread) / whole.radius);
            radius = max(radius, distance + one.radius);
            moment += one.point.mass * to_the_order(share);
        }
    }
    let spread = whole.radius * pow(max(moment / whole.point.mass, 1e-37), 1.0 / f32(ORDER));
    radius = radius * 1.000001 + SMALLEST_LENGTH;
    return vec2f(radius, min(spread, radius));
}

// The multipoles of a round cell largely cancel, and those of a needle not at all.
fn effective_radius(whole: Cell, terms: Terms) -> f32 {
    let round = pow(0.13, 1.0 / f32(ORDER));
    let flat = vec2f(terms[4], terms[6]) * (2.0 / whole.point.mass);
    let skew = vec3f(terms[5], terms[7], terms[8]) / whole.point.mass;
    let quadrupole = sqrt(max(dot(flat, flat) - flat.x * flat.y + 3.0 * dot(skew, skew), 0.0));
    let fill = whole.spread / whole.radius;
    let of_needle = pow(f32(ORDER) + 1.0, 2.0 / f32(ORDER)) / 3.0 * fill * fill;
    let needle = min(quadrupole / max(of_needle, 1e-30), 1.0);
    return whole.spread * (round + 6.0 * (1.0 - round) * (needle * needle) * (needle * needle));
}

fn measure(cell: u32) {
    let is_leaf = given.row == 0u;
    let bodies = bodies_of(cell);
    let parts = select(children_of(cell), bodies, is_leaf);
    var whole = weigh(parts, is_leaf);
    if whole.point.mass > 0.0 {
        let is_small = is_leaf || bodies.y <= MEASURED;
        let sizes = extent(whole, select(parts, bodies, is_small), is_small);
        whole.radius = sizes.x;
        whole.spread = sizes.y;
        var terms: Terms;
        var square = 0.0;
        for (var i = parts.x; i < parts.x + parts.y; i++) {
            let one = part(i, is_leaf);
            let shift = offset(one.point.place, whole.point.place) / whole.radius;
            if one.point.mass > 0.0 {
                square += one.point.mass * dot(shift, shift);
                if is_leaf {
                    terms = with_body(terms, one.point.mass, shift);
                } else {
                    let shrink = one.radius / whole.radius;
                    terms = with_child(terms, multipoles_of(i, one.point.mass), shrink, shift);
                    square += one.point.mass * cell_squares[i] * shrink * shrink;
                }
            }
        }
        cell_squares[cell] = square / whole.point.mass;
        whole.effective_radius = effective_radius(whole, terms);
        for (var plane = 0u; plane < PLANES; plane++) {
            let first = 4u * plane + 4u;
            multipoles[plane * given.capacity + cell] = vec4f(terms[first], terms[first + 1u], terms[first + 2u], terms[first + 3u]);
        }
    }
    cell_coarse[cell] = vec4i(whole.point.place.coarse, bitcast<i32>(whole.point.mass));
    cell_fine[cell] = vec4f(whole.point.place.fine, whole.point.reach);
    cell_sizes[cell] = vec4f(whole.radius, whole.effective_radius, whole.spread, whole.least_reach);
}

fn measure_row(team: u32) {
    if is_spoilt() {
        return;
    }
    let cells = cells_in(given.row);
    for (var i = team * THREADS + lane; i < cells.y; i += given.teams * THREADS) {
        measure(cells.x + i);
    }
}
