// Blurs a level by (1, 6, 1) / 8 along each axis. If it is VEILED, dust then dims it.

uniform sampler2D u_first;
uniform float u_border;
uniform float u_weight;
#ifdef VEILED
uniform sampler2D u_second; // the dust
uniform vec3 u_extinction;
#endif

vec3 filtered(vec2 pixel) {
    vec2 at = pixel + u_border;
    vec4 sum = sample_at(u_first, at + vec2(-0.25, -0.25)) + sample_at(u_first, at + vec2(0.25, -0.25))
        + sample_at(u_first, at + vec2(-0.25, 0.25)) + sample_at(u_first, at + vec2(0.25, 0.25));
    vec3 light = sum.rgb * (0.25 * u_weight);
#ifdef VEILED
    light *= exp(-min(texelFetch(u_second, ivec2(pixel), 0).r * u_extinction, 80.0));
#endif
    return light;
}
