// Exchanges between the 32 threads of a workgroup. Every thread must take part, and all get the same bits.
// They go through memory: in loops, NVIDIA's driver makes subgroup operations several times as slow.

var<workgroup> offered: array<vec4f, 32>;
var<workgroup> offered_words: array<vec2u, 32>;
var<workgroup> joined: atomic<u32>;

fn from_lane(value: vec2u, other: u32) -> vec2u {
    workgroupBarrier();
    offered_words[lane] = value;
    workgroupBarrier();
    return offered_words[other];
}

// The bits that any thread has set.
fn all_bits(bits: u32) -> u32 {
    workgroupBarrier();
    atomicStore(&joined, 0u);
    workgroupBarrier();
    if bits != 0u {
        atomicOr(&joined, bits);
    }
    workgroupBarrier();
    return atomicLoad(&joined);
}

fn vote(is_for: bool) -> u32 {
    return all_bits(u32(is_for) << lane);
}

fn across(value: vec4f, step: u32) -> vec4f {
    workgroupBarrier();
    offered[lane] = value;
    workgroupBarrier();
    return offered[lane ^ step];
}

fn sum_of_lanes(value: vec4f) -> vec4f {
    var sum = value;
    for (var step = 1u; step < 32u; step *= 2u) {
        sum += across(sum, step);
    }
    return sum;
}

fn greatest_of_lanes(value: vec4f) -> vec4f {
    var greatest = value;
    for (var step = 1u; step < 32u; step *= 2u) {
        greatest = max(greatest, across(greatest, step));
    }
    return greatest;
}

// The sum over this lane and the earlier ones.
fn running_sum(value: u32) -> u32 {
    var sum = value;
    for (var step = 1u; step < 32u; step *= 2u) {
        sum += select(0u, from_lane(vec2u(sum), (lane - step) & 31u).x, lane >= step);
    }
    return sum;
}
