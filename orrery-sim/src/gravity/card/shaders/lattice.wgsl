// A position is the nearest point of a lattice of integers, and what is left. The difference of two
// keeps its digits however far from the origin they lie, whatever a compiler does to the order of sums.

struct Place {
    coarse: vec3i,
    fine: vec3f,
}

// What has a place, a mass and a softening, from the two vectors that it is stored in.
struct Point {
    place: Place,
    mass: f32,
    // The softening, as the length that the kernel's formulas are written in.
    reach: f32,
}

fn unpack(coarse: vec4i, fine: vec4f) -> Point {
    return Point(Place(coarse.xyz, fine.xyz), bitcast<f32>(coarse.w), fine.w);
}

// The vector from `origin` to `place`.
fn offset(origin: Place, place: Place) -> vec3f {
    return vec3f(place.coarse - origin.coarse) + (place.fine - origin.fine);
}

fn moved(place: Place, by: vec3f) -> Place {
    let rest = place.fine + by;
    let whole = round(rest);
    return Place(place.coarse + vec3i(whole), rest - whole);
}
