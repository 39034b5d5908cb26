// Places the quad of one of a point's two stamps.

layout(location = 0) in float a_x;
layout(location = 1) in float a_y;
layout(location = 2) in float a_z;
layout(location = 3) in float a_size;
layout(location = 4) in float a_red;
layout(location = 5) in float a_green;
layout(location = 6) in float a_blue;

uniform vec2 u_atlas;

flat out ivec2 v_corner;
flat out vec3 v_across;
flat out vec3 v_up;
flat out vec3 v_light;

void main() {
    Point point = Point(vec3(a_x, a_y, a_z), a_size, vec3(a_red, a_green, a_blue));
    Stamp stamp = stamp_of(see(point), gl_InstanceID & 1);
    ivec2 side = shows(stamp) ? ivec2(gl_VertexID & 1, gl_VertexID >> 1) : ivec2(0);
    ivec2 vertex = clamp(stamp.corner + 3 * side, stamp.bounds.xy, stamp.bounds.zw);
    v_corner = stamp.corner;
    v_across = stamp.across;
    v_up = stamp.up;
    v_light = stamp.light;
    gl_Position = vec4(vec2(vertex) / u_atlas * 2.0 - 1.0, 0.0, 1.0);
}
