// The sums of a field's planes: for each family what is in front of the dust, then for each what is behind it.

layout(r32ui, binding = COUNTERS_IMAGE) uniform uimage2DArray u_counters;
uniform ivec4 u_layers[1]; // the three to read; -1 for none

const float WORD = 4294967296.0;

// Reads a pixel, and leaves it at zero.
vec3 take_sum(ivec2 pixel) {
    vec3 sum = vec3(0.0);
    for (int channel = 0; channel < 3; channel++) {
        ivec3 place = ivec3(pixel, u_layers[0][channel]);
        uint word = place.z < 0 ? 0u : imageLoad(u_counters, place).r;
        if (word != 0u) imageStore(u_counters, place, uvec4(0u));
        sum[channel] = float(word);
    }
    return sum;
}
