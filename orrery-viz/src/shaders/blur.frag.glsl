// One step down or up the glow's chain: the middle, and four taps round it.

uniform sampler2D u_first;
uniform float u_scale; // source pixels to each of ours
uniform vec2 u_tap; // in source pixels
out vec4 o_light;

void main() {
    vec2 pixel = gl_FragCoord.xy * u_scale;
    vec2 across = vec2(-u_tap.y, u_tap.x);
    o_light = 0.2 * (sample_at(u_first, pixel)
        + sample_at(u_first, pixel + u_tap) + sample_at(u_first, pixel - u_tap)
        + sample_at(u_first, pixel + across) + sample_at(u_first, pixel - across));
}
