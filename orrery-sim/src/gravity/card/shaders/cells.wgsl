// Reading the tree.

// Whether the tree has to be built again, with more room or a longer key.
fn is_spoilt() -> bool {
    return report[ROWS + given.rows + 1u] > given.capacity || report[WORDS_NEEDED] > 0u;
}

// The first cell of a row, and the number of its cells.
fn cells_in(row: u32) -> vec2u {
    return vec2u(report[ROWS + row], report[ROWS + row + 1u] - report[ROWS + row] - 1u);
}

fn bodies_of(cell: u32) -> vec2u {
    return vec2u(links[cell].x, links[cell + 1u].x - links[cell].x);
}

fn children_of(cell: u32) -> vec2u {
    return vec2u(links[cell].y, links[cell + 1u].y - links[cell].y);
}

fn body_at(place: u32) -> Point {
    return unpack(coarse[place], fine[place]);
}

struct Cell {
    // At the centre of mass, with the widest softening.
    point: Point,
    radius: f32,
    // The radius that the error of its expansion goes by.
    effective_radius: f32,
    // A mean distance of its mass from the centre.
    spread: f32,
    least_reach: f32,
}

fn cell_at(index: u32) -> Cell {
    let sizes = cell_sizes[index];
    return Cell(unpack(cell_coarse[index], cell_fine[index]), sizes.x, sizes.y, sizes.z, sizes.w);
}

// Multipoles are stored from the quadrupole on, four terms of every cell to a plane.
const PLANES = (ORDER * ORDER - 1u) / 4u;

fn multipoles_of(cell: u32, mass: f32) -> Terms {
    var terms: Terms;
    terms[0] = mass;
    for (var plane = 0u; plane < PLANES; plane++) {
        let four = multipoles[plane * given.capacity + cell];
        terms[4u * plane + 4u] = four.x;
        terms[4u * plane + 5u] = four.y;
        terms[4u * plane + 6u] = four.z;
        terms[4u * plane + 7u] = four.w;
    }
    return terms;
}
