// The compute path's sums: for each channel, a layer of low words and then a layer of high ones.

layout(r32ui, binding = COUNTERS_IMAGE) uniform uimage2DArray u_counters;

const float WORD = 4294967296.0;

// Reads a pixel, and leaves it at zero.
vec3 take_sum(ivec2 pixel) {
    vec3 sum = vec3(0.0);
    for (int layer = 0; layer < 2 * CHANNELS; layer++) {
        uint word = imageLoad(u_counters, ivec3(pixel, layer)).r;
        if (word != 0u) imageStore(u_counters, ivec3(pixel, layer), uvec4(0u));
        sum[layer / 2] += float(word) * (layer % 2 == 0 ? 1.0 : WORD);
    }
    return CHANNELS == 1 ? sum.rrr : sum;
}
