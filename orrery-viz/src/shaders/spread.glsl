// One step down or up the glow's chain: the middle, and four taps round it.

uniform sampler2D u_first;
uniform float u_scale; // source pixels to each of ours
uniform vec2 u_tap; // in source pixels

vec3 filtered(vec2 pixel) {
    vec2 at = pixel * u_scale;
    vec2 across = vec2(-u_tap.y, u_tap.x);
    return 0.2 * (sample_at(u_first, at)
        + sample_at(u_first, at + u_tap) + sample_at(u_first, at - u_tap)
        + sample_at(u_first, at + across) + sample_at(u_first, at - across)).rgb;
}
