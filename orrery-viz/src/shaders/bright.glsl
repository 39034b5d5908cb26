// Keeps the light that is bright enough to glow, at half resolution.

uniform sampler2D u_first;
uniform float u_gain;

vec3 filtered(vec2 pixel) {
    vec3 light = expose(sample_at(u_first, 2.0 * pixel).rgb, u_gain);
    float excess = brightness(light) - GLOW_THRESHOLD;
    float ramp = clamp(excess + GLOW_KNEE, 0.0, 2.0 * GLOW_KNEE);
    float kept = max(excess, ramp * ramp / (4.0 * GLOW_KNEE));
    return light * (kept / max(brightness(light), 1e-6));
}
