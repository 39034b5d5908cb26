// Writes a point in each row: its position, its light, and its size with the halves of its state.

uniform uint u_probed;
uniform int u_image;

vec3 filtered(vec2 pixel) {
    uint id = u_probed + uint(pixel.y);
    Point point = light_of(id, u_image);
    uint state = state_of(id);
    return pixel.x < 1.0 ? point.position : pixel.x < 2.0 ? point.light : vec3(point.size, state >> 16, state & 0xffffu);
}
