// The Morton curve through the box round the bodies. A word of a key holds ten of its levels.

// The greatest of each coordinate and of its negative are kept above this, so that zero means none.
const BIAS = 0x7fffffff;

struct Root {
    corner: vec3i,
    // The side is two to this power.
    bits: u32,
    // The level at which the curve parts bodies by their softening, so that smaller cells have only one.
    parting: u32,
}

fn root() -> Root {
    var bounds: array<i32, 6>;
    for (var i = 0u; i < 6u; i++) {
        bounds[i] = bitcast<i32>(box_bound(i)) - BIAS;
    }
    let corner = -vec3i(bounds[3], bounds[4], bounds[5]) - 1;
    let sides = vec3i(bounds[0], bounds[1], bounds[2]) - corner;
    let bits = firstLeadingBit(u32(max(sides.x, max(sides.y, sides.z)))) + 1u;
    return Root(corner, bits, u32(clamp(f32(bits) - given.parting_bits, 0.0, 32.0)));
}

// The first 64 binary digits of each coordinate, as a share of the root's side.
struct Digits {
    high: vec3u,
    low: vec3u,
}

fn digits(root: Root, point: Point) -> Digits {
    let place = point.place;
    let fraction = vec3i(place.fine * 2147483648.0);
    let whole = vec3u(place.coarse - root.corner + (fraction >> vec3u(31u)));
    let rest = bitcast<vec3u>(fraction) << vec3u(1u);
    let spare = vec3u(32u - root.bits);
    let plain = Digits((whole << spare) | (rest >> vec3u(root.bits)), rest << spare);
    if root.parting == 32u {
        return plain;
    }
    // The last three bits of a reach tell its kind. They become one level of the curve.
    let kind = (vec3u(bitcast<u32>(point.reach)) >> vec3u(2u, 1u, 0u)) & vec3u(1u);
    let finer = vec3u(0xffffffffu >> root.parting);
    let high = (plain.high & ~finer) | (kind << vec3u(31u - root.parting)) | ((plain.high & finer) >> vec3u(1u));
    return Digits(high, (plain.high << vec3u(31u)) | (plain.low >> vec3u(1u)));
}

fn key_word(digits: Digits, word: u32) -> u32 {
    let skipped = vec3u(10u * word);
    var bits = (digits.high << skipped) | ((digits.low >> vec3u(1u)) >> (31u - skipped));
    if skipped.x >= 32u {
        bits = digits.low << (skipped - 32u);
    }
    bits = bits >> vec3u(22u);
    bits = (bits | (bits << vec3u(16u))) & vec3u(0x030000ffu);
    bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
    bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
    bits = (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
    return (bits.x << 2u) | (bits.y << 1u) | bits.z;
}

// How many leading bits the whole keys of two places have in common.
fn common_bits(a: Digits, b: Digits) -> u32 {
    let high = countLeadingZeros(a.high ^ b.high);
    let levels = select(high, 32u + countLeadingZeros(a.low ^ b.low), high == vec3u(32u));
    return min(3u * levels.x, min(3u * levels.y + 1u, 3u * levels.z + 2u));
}
