// Which source cells may act as a whole on a group of targets, judged by the error that each would
// cause. The estimate for an expansion is the processor's, in `fmm/judge.rs`.

// What the estimated errors of a cell as one point, and as four stand-ins, are multiplied by. With the
// other constants here they were fitted to the distributions that `make validate` checks.
const CAUTIONS = select(vec2f(2.5, 6.0), vec2f(1.0, 1.5), ORDER == 4u);
// The least leeway of stand-ins, as a share of the tolerance. Their errors cancel where the forces do.
const LEAST_LEEWAY = 0.1;

struct Group {
    centre: Place,
    radius: f32,
    // Half the sides of the box round the targets.
    half_sides: vec3f,
    least_reach: f32,
    reach: f32,
    // The least distance that offsets from the centre can measure.
    blur: f32,
}

// What the field is expected to reach throughout the group.
struct Expected {
    acceleration: f32,
    depth: f32,
    // The sum of the pair forces' sizes.
    magnitudes: f32,
}

struct Allowed {
    // One over the errors in the acceleration and in the potential that one source may cause.
    per_acceleration: f32,
    per_depth: f32,
    // The share of a source's own force by which it may err, where all such errors have one sign.
    leeway: f32,
}

fn allowed_for(expected: Expected) -> Allowed {
    let sizes = max(vec2f(expected.acceleration, expected.depth) * given.allowance, vec2f(1e-37));
    let uncancelled = (expected.acceleration - LEAST_SHARE * expected.magnitudes) / max(expected.acceleration + 0.1 * expected.magnitudes, 1e-37);
    return Allowed(1.0 / sizes.x, 1.0 / sizes.y, max(uncancelled, 3e-3) * given.tolerance);
}

// A source's force or potential from this far, whichever counts for more, over the error allowed.
fn weight_of(mass: f32, inverse_distance: f32, allowed: Allowed) -> f32 {
    return mass * inverse_distance * max(inverse_distance * allowed.per_acceleration, allowed.per_depth);
}

// Many small errors partly cancel, but one large one does not.
fn dominance(weight: f32) -> f32 {
    return 1.0 + weight * given.dominance;
}

// The error of a source's expansion as a share of what is allowed, or -1 if it is too large.
// It counts as having this `mass`.
fn expansion_error(group: Group, source: Cell, mass: f32, apart: vec3f, allowed: Allowed) -> f32 {
    let square = dot(apart, apart) + SMALLEST_LENGTH * SMALLEST_LENGTH;
    let inverse = inverseSqrt(square);
    let both_radii = group.radius + source.radius;
    let gap = square * inverse - both_radii;
    let size = source.effective_radius;
    let angle = (max(group.radius, 0.25 * size) + size) * inverse;
    let widest = max(group.reach, source.point.reach);
    var bias: f32;
    if PLUMMER == 1u {
        let narrowest = max(group.least_reach, source.least_reach);
        bias = (widest * widest * angle + (widest - narrowest) * (widest + narrowest)) * inverse * inverse * 3.0;
    } else {
        let between = gap + both_radii * given.inset * max(1.0 - size / source.radius, 0.0);
        let inside = max(1.0 - between / max(widest, SMALLEST_LENGTH), 0.0);
        bias = 16.0 * (inside * inside) * (inside * inside);
    }
    let weight = weight_of(mass, inverse, allowed);
    let error = weight * (to_the_order(angle) + bias + ROUNDING);
    let opening = gap * inverse;
    let is_acceptable = (error * dominance(weight) < min(0.5 + 0.5 * opening, 40.0 * opening * opening))
        & (gap > group.blur)
        & (bias <= allowed.leeway * select(16.0, 1.0, PLUMMER == 1u));
    return select(-1.0, error, is_acceptable);
}

// The same for a source that acts on each target as one softened point, and as four stand-ins.
// Unless it is `foreign`, it holds some of the targets.
fn lump_errors(group: Group, source: Cell, is_foreign: bool, apart: vec3f, allowed: Allowed) -> vec2f {
    let gap = length(max(abs(apart) - group.half_sides, vec3f(0.0))) - source.radius;
    let narrowest = max(group.least_reach, source.least_reach);
    // The force changes over the distance or over the kernel, whichever is longer.
    let inverse = 1.0 / max(gap + 0.5 * source.radius, narrowest * select(0.7, 1.0, PLUMMER == 1u));
    let angle = source.spread * inverse;
    let mixture = max(source.point.reach - narrowest, 0.0) * (source.point.reach + narrowest);
    var shapes = angle * angle * vec2f(1.0, angle) * CAUTIONS;
    // Within the kernel the even moments' errors have one sign, so they are also held to the leeway.
    var biases = angle * angle * vec2f(1.0, angle * angle * 1.2);
    if PLUMMER == 1u {
        shapes += 3.0 * mixture * inverse * inverse;
        biases += mixture * inverse * inverse;
    } else if gap > max(group.reach, source.point.reach) {
        biases = vec2f(0.0);
    } else if mixture > 0.0 && gap < source.point.reach {
        biases = vec2f(1.0);
    }
    let weight = weight_of(source.point.mass, inverse, allowed);
    let errors = weight * shapes;
    let are_acceptable = (errors * dominance(weight) < vec2f(1.0)) & (biases < vec2f(allowed.leeway, max(allowed.leeway, LEAST_LEEWAY * given.tolerance))) & vec2(is_foreign & (max(gap, narrowest) > group.blur));
    return select(vec2f(-1.0), errors, are_acceptable);
}

// Whether an acceleration is too weak for these `errors`, or a potential far too shallow.
fn is_doubtful(sizes: vec2f, expected: Expected, errors: vec2f) -> bool {
    // Forces cancel by symmetry, and the same symmetry makes their errors add.
    let error = select(errors.x, 3.3 * errors.x + errors.y, sizes.x < 0.2 * expected.magnitudes);
    return error > 0.0 && (error > given.total * sizes.x || expected.depth > 4.0 * sizes.y);
}
