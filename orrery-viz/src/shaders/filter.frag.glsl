// Runs a filter as a fragment shader.

out vec4 o_light;

void main() {
    o_light = vec4(filtered(gl_FragCoord.xy), 0.0);
}
