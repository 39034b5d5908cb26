var<immediate> given: Given;
var<private> lane: u32;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) side: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    lane = thread;
    let team = id.y * side.x + id.x;
    if team < given.teams {
        kernel(team);
    }
}

// The length of a vector whose squared length may be out of range.
fn size_of(v: vec3f) -> f32 {
    let longest = max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-37));
    return longest * length(v / longest);
}
