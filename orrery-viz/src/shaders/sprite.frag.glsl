// One pixel of a stamp.

flat in ivec2 v_corner;
flat in vec3 v_across;
flat in vec3 v_up;
flat in vec3 v_light;
out vec4 o_light;

void main() {
    ivec2 tap = ivec2(gl_FragCoord.xy) - v_corner;
    o_light = vec4(v_light * (pick(v_across, tap.x) * pick(v_up, tap.y)), 0.0);
}
