// Adds one level of the atlas to the interpolated sum of all coarser ones.

uniform sampler2D u_first; // the coarser sum
uniform ivec2 u_place; // of the level in the atlas
uniform vec2 u_shift; // of the level's corner in the coarser one

vec3 filtered(vec2 pixel) {
    return take_sum(ivec2(pixel) + u_place) + 0.25 * sample_at(u_first, 0.5 * pixel + u_shift).rgb;
}
