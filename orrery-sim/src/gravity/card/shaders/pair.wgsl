// The forces of 32 sources at a time on the `EACH` targets of each of 32 threads.
//
// Who includes this defines `body_at`, `point_at` for any entry of its lists, and `own_entry`.

const NONE = 0xffffffffu;
// Entries from here on are no bodies.
const LUMP = 0x80000000u;

// This thread's targets: their offsets from a nearby origin, and their squared reaches.
var<private> own: array<vec4f, EACH>;
// Their accelerations, and the depths of their potentials.
var<private> pulls: array<vec4f, EACH>;

var<workgroup> staged: array<vec4f, 32>;
// The squared distance within which a source needs care.
var<workgroup> staged_limits: array<f32, 32>;
var<workgroup> staged_reaches: array<f32, 32>;
var<workgroup> staged_blurs: array<f32, 32>;
var<workgroup> staged_entries: array<u32, 32>;

// One over the distance, as Plummer's kernel has it if that is the one.
fn inverse_distance(square: f32, reach_squared: f32) -> f32 {
    return inverseSqrt(select(square, square + reach_squared, PLUMMER == 1u));
}

// The acceleration over the distance, and the depth of the potential, for a unit mass.
fn softened(square: f32, reach_squared: f32) -> vec2f {
    let inverse = inverse_distance(max(square, SMALLEST_LENGTH * SMALLEST_LENGTH), reach_squared);
    let plain = vec2f(inverse * inverse * inverse, inverse);
    if PLUMMER == 1u {
        return plain;
    }
    let per_reach = inverseSqrt(max(reach_squared, SMALLEST_LENGTH * SMALLEST_LENGTH));
    let u = min(square * inverse * per_reach, 1.0);
    let scales = vec2f(per_reach * per_reach * per_reach, per_reach);
    let inside = select(outer_spline(u) * scales + plain * SPLINE_EXCESS, inner_spline(u) * scales, u < 0.5);
    return select(plain, inside, u < 1.0);
}

// The vector between two points with all the digits that they have. If those are too few, it says so.
fn fine_offset(origin: Place, other: Place, reach_squared: f32) -> vec3f {
    let apart = offset(origin, other);
    let least = max(length(origin.fine) * given.least_share, SMALLEST_LENGTH);
    if max(dot(apart, apart), reach_squared) < least * least {
        report[OUT_OF_DIGITS] = 1u;
    }
    return apart;
}

// Offers this thread's `entry`, which may be `NONE`, as a source. Offsets from the `origin` cannot
// measure a distance under `blur`, and no target has a longer reach than `widest`.
fn stage(entry: u32, origin: Place, blur: f32, widest: f32) {
    var source = vec4f(vec3f(1e12), 0.0);
    var reach = 0.0;
    if entry != NONE {
        let point = point_at(entry);
        source = vec4f(offset(origin, point.place), point.mass);
        reach = point.reach;
    }
    let own_blur = max(blur, select(0.0, length(source.xyz) * given.blur_share, entry != NONE));
    let limit = max(own_blur, select(max(reach, widest), 0.0, PLUMMER == 1u));
    staged[lane] = source;
    staged_limits[lane] = limit * limit;
    staged_reaches[lane] = reach * reach;
    staged_blurs[lane] = own_blur * own_blur;
    staged_entries[lane] = entry;
    workgroupBarrier();
}

// The pulls of the staged sources, summed apart so that rounding does not grow with every source.
var<private> sums: array<vec4f, EACH>;

// Adds the pulls of staged source `j`, unless it is close to one of the targets: then it returns `bit`.
fn sum_distant(j: u32, bit: u32) -> u32 {
    let other = staged[j];
    var aparts: array<vec3f, EACH>;
    var squares: array<f32, EACH>;
    for (var i = 0u; i < EACH; i++) {
        let apart = other.xyz - own[i].xyz;
        aparts[i] = apart;
        squares[i] = fma(apart.z, apart.z, fma(apart.y, apart.y, fma(apart.x, apart.x, 1e-30)));
    }
    // Positive floats compare as their bits do, and a card does that faster.
    var least = bitcast<i32>(squares[0]);
    for (var i = 1u; i < EACH; i++) {
        least = min(least, bitcast<i32>(squares[i]));
    }
    let is_close = least < bitcast<i32>(staged_limits[j]);
    let mass = select(other.w, 0.0, is_close);
    for (var i = 0u; i < EACH; i++) {
        let inverse = inverse_distance(squares[i], max(own[i].w, staged_reaches[j]));
        let depth = mass * inverse;
        let factor = depth * (inverse * inverse);
        sums[i] = vec4f(fma(aparts[i], vec3f(factor), sums[i].xyz), sums[i].w + depth);
    }
    return select(0u, bit, is_close);
}

// Adds the pulls of staged source `j`, however close it is.
fn sum_close(j: u32) {
    let other = staged[j];
    let other_reach = staged_reaches[j];
    var aparts: array<vec3f, EACH>;
    var masses: array<f32, EACH>;
    var least = 3e38;
    for (var i = 0u; i < EACH; i++) {
        aparts[i] = other.xyz - own[i].xyz;
        masses[i] = other.w;
        least = min(least, dot(aparts[i], aparts[i]));
    }
    if least < staged_blurs[j] && staged_entries[j] < LUMP && other.w > 0.0 {
        for (var i = 0u; i < EACH; i++) {
            if staged_entries[j] == own_entry(i) {
                masses[i] = 0.0;
            } else if dot(aparts[i], aparts[i]) < staged_blurs[j] {
                let place = body_at(staged_entries[j]).place;
                aparts[i] = fine_offset(body_at(own_entry(i)).place, place, max(own[i].w, other_reach));
            }
        }
    }
    for (var i = 0u; i < EACH; i++) {
        let pull = masses[i] * softened(dot(aparts[i], aparts[i]), max(own[i].w, other_reach));
        sums[i] += vec4f(aparts[i] * pull.x, pull.y);
    }
}

// Adds the pulls of the staged sources.
fn sum_staged() {
    sums = array<vec4f, EACH>();
    // Close sources are left for later, so that this loop has no branch and each thread then sees to
    // its own. Compilers do not unroll it by themselves.
    var close = 0u;
    for (var j = 0u; j < 32u; j += 8u) {
        let first = sum_distant(j, 1u) | sum_distant(j + 1u, 2u) | sum_distant(j + 2u, 4u) | sum_distant(j + 3u, 8u);
        let second = sum_distant(j + 4u, 16u) | sum_distant(j + 5u, 32u) | sum_distant(j + 6u, 64u) | sum_distant(j + 7u, 128u);
        close |= (first | second) << j;
    }
    for (; close != 0u; close &= close - 1u) {
        sum_close(firstTrailingBit(close));
    }
    for (var i = 0u; i < EACH; i++) {
        pulls[i] += sums[i];
    }
    workgroupBarrier();
}
