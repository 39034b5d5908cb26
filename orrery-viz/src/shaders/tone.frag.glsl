// Summed light to dithered sRGB. `RenderSettings::tone` is the same curve on the CPU.

uniform sampler2D u_first; // the light
uniform sampler2D u_second; // its glow
uniform vec2 u_origin; // of the viewport
uniform float u_gain;
uniform float u_glow;
uniform float u_stretch;
uniform float u_slope;
out vec4 o_colour;

vec3 tone(vec3 light) {
    float luminance = max(dot(light, LUMINANCE), 1e-20);
    float level = WHITE_LEVEL * pow(max(asinh(u_stretch * luminance) * u_slope, 1e-10), GAMMA);
    float grey = level * inversesqrt(1.0 + level * level);
    vec3 colour = light * (grey / luminance);
    float headroom = max(1.0 - grey, 1e-6);
    return mix(vec3(grey), colour, headroom / length(vec2(headroom, brightness(colour) - grey)));
}

vec3 to_srgb(vec3 linear) {
    vec3 curved = 1.055 * pow(max(linear, 1e-10), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// From -0.5 to 0.5 by the R2 sequence: even in space, and still in time, which films compress well.
float dither(vec2 pixel) {
    return fract(dot(pixel, vec2(0.7548777, 0.5698403))) - 0.5;
}

void main() {
    vec2 pixel = gl_FragCoord.xy - u_origin;
    vec3 light = expose(texelFetch(u_first, ivec2(pixel + BORDER), 0).rgb, u_gain);
    light += u_glow * sample_at(u_second, pixel * 0.5).rgb;
    // Just under one step in all, so that black stays black.
    o_colour = vec4(to_srgb(tone(light)) + dither(pixel) * (0.98 / 255.0), 1.0);
}
