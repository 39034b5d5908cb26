// Adds one level of the atlas to the interpolated sum of all coarser ones.

uniform sampler2D u_first; // the atlas
uniform sampler2D u_second; // the coarser sum
uniform vec2 u_origin; // of the level in the atlas
out vec4 o_light;

void main() {
    vec2 coarse = (gl_FragCoord.xy - BORDER) * 0.5 + BORDER;
    o_light = texelFetch(u_first, ivec2(gl_FragCoord.xy + u_origin), 0) + sample_at(u_second, coarse);
}
