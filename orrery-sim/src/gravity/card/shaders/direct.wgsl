// Every pair. A workgroup sums one slice of the sources for `EACH` targets a thread.

var<private> first_target: u32;

// The body that is target number `number` of this batch.
fn target_body(number: u32) -> u32 {
    let place = given.first + min(number, given.targets - 1u);
    if given.is_listed == 1u {
        return list[place];
    }
    return place;
}

fn own_entry(i: u32) -> u32 {
    return target_body(first_target + i * THREADS);
}

fn body_at(body: u32) -> Point {
    return unpack(coarse[body], fine[body]);
}

fn point_at(entry: u32) -> Point {
    return body_at(entry);
}

fn sum_slice(team: u32) {
    let slice = team % given.slices;
    first_target = team / given.slices * (THREADS * EACH) + lane;
    for (var i = 0u; i < EACH; i++) {
        let point = point_at(own_entry(i));
        own[i] = vec4f(offset(Place(), point.place), point.reach * point.reach);
    }
    let end = min((slice + 1u) * given.slice_length, given.count);
    var start = slice * given.slice_length;
    for (; start < end; start += THREADS) {
        stage(select(NONE, start + lane, start + lane < end), Place(), SMALLEST_LENGTH, given.widest);
        sum_staged();
    }
    // A software driver may break off a loop that runs for too long.
    if start < end {
        report[UNFINISHED] = 1u;
    }
    for (var i = 0u; i < EACH; i++) {
        let number = first_target + i * THREADS;
        if number < given.targets {
            partial[number * given.slices + slice] = pulls[i];
        }
    }
}

// Adds up the slices of one target.
fn join_slices(number: u32) {
    var sum = vec4f(0.0);
    for (var slice = lane; slice < given.slices; slice += 32u) {
        sum += partial[number * given.slices + slice];
    }
    sum = sum_of_lanes(sum);
    if lane == 0u {
        field[target_body(number)] = sum;
    }
}
