// The leapfrog's arithmetic. A velocity is relative to the lattice, which moves with the centre of mass.

var<workgroup> tally: array<atomic<u32>, THREADS>;

fn step_of(level: u32) -> f32 {
    return ldexp(given.tick, i32(level));
}

fn drift(team: u32) {
    let body = team * THREADS + lane;
    if body < given.count {
        let point = unpack(coarse[body], fine[body]);
        let place = moved(point.place, velocities[body].xyz * step_of(given.level));
        coarse[body] = vec4i(place.coarse, bitcast<i32>(point.mass));
        fine[body] = vec4f(place.fine, point.reach);
    }
}

fn kick(team: u32) {
    let body = team * THREADS + lane;
    if body < given.count && levels[body] <= given.level {
        velocities[body] += vec4f(field[body].xyz * (0.5 * step_of(levels[body])), 0.0);
    }
}

// The inverse of the shorter of `Motion::longest_step` and `longest_step_in_company` at an accuracy
// of one, which has no infinities.
fn rate(body: u32) -> f32 {
    let pull = field[body];
    let acceleration = size_of(pull.xyz);
    let depth = max(pull.w, 1e-37);
    let change = size_of(pull.xyz - accelerations[body].xyz);
    let changing = sqrt(change / sqrt(depth)) * inverseSqrt(abs(step_of(levels[body])));
    let turning = acceleration / sqrt(depth);
    let orbit = max(turning, changing);
    let passing = acceleration / depth * size_of(velocities[body].xyz);
    let softening = fine[body].w / given.reach;
    if softening > 0.0 {
        let own = max(max(orbit, sqrt(acceleration / (2.0 * softening))), passing);
        if given.finest > 0.0 {
            let company = sqrt(acceleration / (2.0 * given.finest));
            return max(own, min(company, turning / given.company_caution));
        }
        return own;
    }
    return max(orbit / given.point_mass_caution, passing);
}

// Gives each active body its level, and counts all the bodies on each.
fn assign_steps(team: u32) {
    atomicStore(&tally[lane], 0u);
    workgroupBarrier();
    for (var body = team * THREADS + lane; body < given.count; body += given.teams * THREADS) {
        var level = levels[body];
        if level <= given.level {
            if given.root_of_accuracy > 0.0 {
                let ticks = given.root_of_accuracy / max(rate(body) * abs(given.tick), 1e-37);
                if ticks >= 1.0 {
                    // A step at most doubles, so one quiet moment cannot launch a long one.
                    level = min((bitcast<u32>(ticks) >> 23u) - 127u, min(level + 1u, given.level));
                    levels[body] = level;
                } else {
                    atomicMax(&tally[STALLED], ~body);
                }
            }
            accelerations[body] = field[body];
            let speed = size_of(velocities[body].xyz + field[body].xyz * (0.5 * step_of(level)));
            atomicMax(&tally[FASTEST], bitcast<u32>(speed));
        }
        atomicAdd(&tally[level], 1u);
    }
    workgroupBarrier();
    let own = atomicLoad(&tally[lane]);
    if lane < LEVELS {
        atomicAdd(&census[lane], own);
    } else if lane < CENSUS_LENGTH {
        atomicMax(&census[lane], own);
    }
}

fn share_level(team: u32) {
    let body = team * THREADS + lane;
    if body < given.count {
        levels[body] = given.level;
    }
}
