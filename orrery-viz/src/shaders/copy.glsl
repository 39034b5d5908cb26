// Passes a run of sprites on, to be added to the rest.

uniform sampler2D u_first;

vec3 filtered(vec2 pixel) {
    return texelFetch(u_first, ivec2(pixel), 0).rgb;
}
