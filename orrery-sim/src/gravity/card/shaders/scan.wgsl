// Running sums over the threads of a workgroup.

var<workgroup> running: array<u32, THREADS>;

// The sum of the values of the earlier threads, and that of all.
fn scan(value: u32) -> vec2u {
    var sum = value;
    workgroupBarrier();
    running[lane] = sum;
    for (var step = 1u; step < THREADS; step *= 4u) {
        workgroupBarrier();
        for (var back = step; back < 4u * step; back += step) {
            if lane >= back {
                sum += running[lane - back];
            }
        }
        workgroupBarrier();
        running[lane] = sum;
    }
    workgroupBarrier();
    return vec2u(sum - value, running[THREADS - 1u]);
}

// Replaces one row of `counts`, which has an entry for each tile, by the sums of the earlier entries.
fn scan_row(row: u32) {
    var total = 0u;
    for (var start = 0u; start < given.tiles; start += TILE) {
        let first = start + lane * EACH;
        var own: array<u32, EACH>;
        var sum = 0u;
        for (var i = 0u; i < EACH; i++) {
            own[i] = sum;
            if first + i < given.tiles {
                sum += counts[row * given.tiles + first + i];
            }
        }
        let sums = scan(sum);
        for (var i = 0u; i < EACH; i++) {
            if first + i < given.tiles {
                counts[row * given.tiles + first + i] = total + sums.x + own[i];
            }
        }
        total += sums.y;
    }
    if lane == 0u {
        totals[row] = total;
    }
}
