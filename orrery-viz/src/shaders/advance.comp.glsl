// Brings the state of every identity in a batch to the present.

layout(local_size_x = GROUP_THREADS) in;
uniform uint u_kept; // how many of them have a state that is a frame old

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < u_ids) states[index] = advance(u_first_id + index, index < u_kept ? states[index] : 0u);
}
