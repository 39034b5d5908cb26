// Passes one batch's light on, to be blended into the total.

uniform sampler2D u_first;
out vec4 o_light;

void main() {
    o_light = texelFetch(u_first, ivec2(gl_FragCoord.xy), 0);
}
