// Has a field turn its merged planes into light, in quanta.

uniform sampler2D u_first; // the three families of light in front of the dust
uniform sampler2D u_second; // the same behind it
uniform sampler2D u_third; // the dust's two shards
uniform vec2 u_corner; // of the tile, in pixels from the middle of the picture
uniform vec3 u_extinction;
uniform float u_light_per_quantum;

vec3 filtered(vec2 pixel) {
    ivec2 texel = ivec2(pixel);
    float count = fullest_pixel() / 4294967296.0, side = u_pixel * u_width;
    vec2 dust = texelFetch(u_third, texel, 0).rg;
    float depth = min((dust.x + dust.y) * count / side / side, 80.0);
    vec3 near = texelFetch(u_first, texel, 0).rgb, far = texelFetch(u_second, texel, 0).rgb;
    return developed((pixel + u_corner) * u_pixel, near, far, depth, u_extinction) * (count / u_light_per_quantum);
}
