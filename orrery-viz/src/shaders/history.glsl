// Mixes the light of this frame with what is remembered of earlier ones.

uniform sampler2D u_first;
uniform sampler2D u_second;
uniform vec2 u_weights;

vec3 filtered(vec2 pixel) {
    vec3 light = u_weights.x * texelFetch(u_first, ivec2(pixel), 0).rgb;
    return u_weights.y > 0.0 ? light + u_weights.y * texelFetch(u_second, ivec2(pixel), 0).rgb : light;
}
