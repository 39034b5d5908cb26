// Runs a filter as a compute shader.

layout(local_size_x = FILTER_SIDE, local_size_y = FILTER_SIDE) in;
layout(rgba32f, binding = TARGET_IMAGE) uniform image2D u_target;
uniform bool u_adds;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(u_target)))) return;
    vec3 light = filtered(vec2(pixel) + 0.5);
    if (u_adds) light += imageLoad(u_target, pixel).rgb;
    imageStore(u_target, pixel, vec4(light, 0.0));
}
