// Places one point's quad in the level of the atlas whose pixels suit its size.

// Relative to the camera's centre, in widths of the view.
layout(location = 0) in float a_x;
layout(location = 1) in float a_y;
layout(location = 2) in float a_z;
layout(location = 3) in float a_size;
layout(location = 4) in vec3 a_light;

uniform mat3 u_rotation;
uniform float u_inverse_distance; // 0 is orthographic
uniform vec2 u_frame;
uniform vec2 u_atlas;
uniform float u_blur; // in pixels
uniform float u_top_level;
uniform vec4 u_levels[MAX_LEVELS]; // lower and upper corners in the atlas

out vec2 v_offset; // from the centre, in radii
flat out vec3 v_peak;

void main() {
    vec3 view = u_rotation * vec3(a_x, a_y, a_z);
    float depth = 1.0 - view.z * u_inverse_distance;
    float zoom = 1.0 / max(depth, NEAR);
    // A point that passes the eye fades out first.
    float flux = zoom * zoom * smoothstep(NEAR, 4.0 * NEAR, depth);

    float size = a_size * zoom * u_frame.x;
    float variance = size * size + u_blur * u_blur;
    float level = clamp(floor(0.5 * log2(variance)), 0.0, u_top_level);
    float shrink = exp2(-level);
    float area = shrink * shrink;
    // Interpolating back to full size blurs too, so the sprite is drawn that much sharper.
    float radius = PROFILE_RADIUS * sqrt(variance * area - 0.25 * (1.0 - area));

    vec4 bounds = u_levels[int(level)];
    vec2 centre = (view.xy * zoom * u_frame.x + 0.5 * u_frame) * shrink + BORDER;
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    // On whole pixels, the rasteriser has nothing to round.
    vec2 corner = clamp(floor(centre + side * radius + 0.5), vec2(0.0), bounds.zw - bounds.xy);

    v_offset = (corner - centre) / radius;
    v_peak = a_light * (flux * area * PROFILE_PEAK / (radius * radius));
    gl_Position = vec4((bounds.xy + corner) / u_atlas * 2.0 - 1.0, 0.0, 1.0);
}
