// Points that are stored as arrays, for the compute path.

layout(std430, binding = POINTS_BINDING) readonly buffer Batch {
    float numbers[];
};
uniform ivec4 u_starts[2]; // where x, y, z, size, red, green and blue begin
uniform uint u_taken; // the slots of each run that are drawn

Point point_at(int index, int image) {
    if (u_taken < SLOTS) index = int(uint(index) / u_taken * SLOTS + uint(index) % u_taken);
    ivec4 place = u_starts[0] + index;
    ivec3 light = u_starts[1].xyz + index;
    return Point(
        vec3(numbers[place.x], numbers[place.y], numbers[place.z]),
        numbers[place.w],
        CHANNELS == 1 ? vec3(numbers[light.r]) : vec3(numbers[light.r], numbers[light.g], numbers[light.b]));
}
