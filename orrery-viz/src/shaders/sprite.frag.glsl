// A point's profile, (1 - r^2)^6: close to a Gaussian, but it ends.

in vec2 v_offset;
flat in vec3 v_peak;
out vec4 o_light;

void main() {
    float fall = max(1.0 - dot(v_offset, v_offset), 0.0);
    float cube = fall * fall * fall;
    o_light = vec4(v_peak * (cube * cube), 0.0);
}
