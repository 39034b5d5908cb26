// Keeps the light that is bright enough to glow, at half resolution.

uniform sampler2D u_first;
uniform float u_gain;
out vec4 o_light;

void main() {
    vec3 light = expose(sample_at(u_first, gl_FragCoord.xy * 2.0 + BORDER).rgb, u_gain);
    float excess = brightness(light) - GLOW_THRESHOLD;
    float ramp = clamp(excess + GLOW_KNEE, 0.0, 2.0 * GLOW_KNEE);
    float kept = max(excess, ramp * ramp / (4.0 * GLOW_KNEE));
    o_light = vec4(light * (kept / max(brightness(light), 1e-6)), 0.0);
}
