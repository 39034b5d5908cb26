// Summed light to dithered sRGB. `Tone::apply` has the same curves on the CPU.
// TONE and GLOW are constants, since a software driver works out both sides of every branch.

uniform sampler2D u_first; // the light
uniform sampler2D u_second; // the glow of the whole picture
uniform ivec2 u_viewport; // its corner in the framebuffer
uniform ivec2 u_tile; // its corner in the picture
uniform float u_gain;
uniform float u_glow;
uniform float u_glow_scale;
uniform vec2 u_glow_shift;
uniform float u_stretch;
uniform float u_slope;
uniform float u_steps;
out vec4 o_colour;

vec3 glow_at(vec2 pixel) {
    vec2 at = pixel * u_glow_scale + u_glow_shift;
    if (GLOW == GLOW_AT_HALF) return sample_at(u_second, at).rgb;
    // Enlarged further, straight interpolation would show facets. This is a cubic B-spline in four taps.
    vec2 t = fract(at - 0.5), s = 1.0 - t;
    vec2 inner = 2.0 / 3.0 - t * t * (1.0 - 0.5 * t), outer = t * t * t / 6.0;
    vec2 low_share = s * s * s / 6.0 + inner;
    vec2 low = at - t - 1.0 + inner / low_share, high = at - t + 1.0 + outer / (1.0 - low_share);
    return mix(
        mix(sample_at(u_second, high), sample_at(u_second, vec2(low.x, high.y)), low_share.x),
        mix(sample_at(u_second, vec2(high.x, low.y)), sample_at(u_second, low), low_share.x),
        low_share.y).rgb;
}

float asinh_curve(float x) {
    float level = WHITE_LEVEL * pow(max(asinh(u_stretch * x) * u_slope, 1e-10), GAMMA);
    return level * inversesqrt(1.0 + level * level);
}

float aces_curve(float x) {
    const float fit[5] = ACES;
    return min(x * (fit[0] * x + fit[1]) / (x * (fit[2] * x + fit[3]) + fit[4]), 1.0);
}

vec3 tone(vec3 light) {
    if (TONE == TONE_EXPONENTIAL) return 1.0 - exp(-min(light, 80.0));
    float luminance = max(dot(light, LUMINANCE), 1e-20);
    float grey = TONE == TONE_ACES ? aces_curve(luminance) : asinh_curve(luminance);
    vec3 colour = light * (grey / luminance);
    float headroom = max(1.0 - grey, 1e-6);
    return mix(vec3(grey), colour, headroom / length(vec2(headroom, brightness(colour) - grey)));
}

vec3 to_srgb(vec3 linear) {
    vec3 curved = 1.055 * pow(max(linear, 1e-10), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// From -0.5 to 0.5 by the R2 sequence: even in space, and still in time, which films compress well.
float dither(uvec2 pixel) {
    return float((pixel.x * 3242174889u + pixel.y * 2447445414u) >> 8) / 16777216.0 - 0.5;
}

void main() {
    ivec2 in_tile = ivec2(gl_FragCoord.xy) - u_viewport;
    ivec2 pixel = in_tile + u_tile;
    vec3 light = expose(texelFetch(u_first, in_tile, 0).rgb, u_gain);
    if (GLOW != GLOW_NONE) light = expose(light + u_glow * glow_at(vec2(pixel) + 0.5), 1.0);
    // Just under one step in all, so that black stays black. Drivers may round less exactly than this.
    vec3 steps = floor(to_srgb(tone(light)) * u_steps + 0.5 + 0.98 * dither(uvec2(pixel)));
    o_colour = vec4(steps / u_steps, 1.0);
}
