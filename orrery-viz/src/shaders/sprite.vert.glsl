// Places the quad of one of a point's two stamps.

uniform int u_first_index;
uniform vec2 u_atlas;

flat out ivec2 v_corner;
flat out vec3 v_across;
flat out vec3 v_up;
flat out vec3 v_light;

void main() {
    Point point = point_at(u_first_index + gl_InstanceID / (2 * IMAGES), gl_InstanceID / 2 % IMAGES);
    Stamp stamp = stamp_of(see(point), gl_InstanceID & 1);
    ivec2 side = shows(stamp) ? ivec2(gl_VertexID & 1, gl_VertexID >> 1) : ivec2(0);
    ivec2 vertex = clamp(stamp.corner + 3 * side, stamp.bounds.xy, stamp.bounds.zw);
    v_corner = stamp.corner;
    v_across = stamp.across;
    v_up = stamp.up;
    v_light = stamp.light;
    gl_Position = vec4(vec2(vertex) / u_atlas * 2.0 - 1.0, 0.0, 1.0);
}
