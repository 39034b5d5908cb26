// Points that are stored as arrays, for the sprite path.

layout(location = 0) in float a_x;
layout(location = 1) in float a_y;
layout(location = 2) in float a_z;
layout(location = 3) in float a_size;
layout(location = 4) in float a_red;
layout(location = 5) in float a_green;
layout(location = 6) in float a_blue;

Point point_at(int index, int image) {
    return Point(vec3(a_x, a_y, a_z), a_size, vec3(a_red, a_green, a_blue));
}
