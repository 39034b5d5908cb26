// Included by every shader.

struct Point {
    vec3 position; // with the size, in widths of the camera that it refers to, or in a field's units
    float size;
    vec3 light;
};

// Interpolates a texture at a place given in its own pixels.
vec4 sample_at(sampler2D image, vec2 pixel) {
    return textureLod(image, pixel / vec2(textureSize(image, 0)), 0.0);
}

float brightness(vec3 light) {
    return max(light.r, max(light.g, light.b));
}

// Far beyond white, and small enough to square.
vec3 expose(vec3 light, float gain) {
    return min(light * gain, 1e10);
}

// One of three, without the indexing that would move a vector out of the registers.
float pick(vec3 values, int index) {
    return index == 0 ? values.x : index == 1 ? values.y : values.z;
}
