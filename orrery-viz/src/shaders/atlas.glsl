// The sprite path's sums.

uniform sampler2D u_second;

vec3 take_sum(ivec2 pixel) {
    return texelFetch(u_second, pixel, 0).rgb;
}
