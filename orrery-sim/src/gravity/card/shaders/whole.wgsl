// Passes over all the bodies, in the order in which they were given.

// Lists the active bodies. Their order is left to chance, and no result depends on it.
fn list_active(team: u32) {
    let body = team * THREADS + lane;
    if body < given.count && levels[body] <= given.ceiling {
        list[atomicAdd(&report[LISTED], 1u)] = body;
    }
}

var<workgroup> sums: array<vec4f, THREADS>;

fn sum_of_team(value: vec4f) -> vec4f {
    sums[lane] = value;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            sums[lane] += sums[lane + half];
        }
    }
    workgroupBarrier();
    return sums[0];
}

fn taxicab(v: vec3f) -> f32 {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

// Sums the forces and their sizes, for one workgroup's share of the bodies.
fn sum_forces(team: u32) {
    var sum = vec4f(0.0);
    for (var body = team * THREADS + lane; body < given.count; body += given.teams * THREADS) {
        let force = field[body].xyz * bitcast<f32>(coarse[body].w);
        sum += vec4f(force, taxicab(force));
    }
    sum = sum_of_team(sum);
    if lane == 0u {
        net[team] = sum;
    }
}

// Takes away the net force that the errors of the expansions leave, the same share from each body.
fn cancel_net_force(team: u32) {
    var sum = vec4f(0.0);
    for (var other = lane; other < given.teams; other += THREADS) {
        sum += net[other];
    }
    sum = sum_of_team(sum);
    let share = sum.xyz / max(sum.w, 1e-37);
    for (var body = team * THREADS + lane; body < given.count; body += given.teams * THREADS) {
        let own = field[body];
        field[body] = vec4f(own.xyz - share * taxicab(own.xyz), own.w);
    }
}
