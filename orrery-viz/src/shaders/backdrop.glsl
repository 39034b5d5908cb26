// A field's backdrop, in quanta.

uniform vec2 u_corner; // of the tile, in pixels from the middle of the picture
uniform float u_weight;

vec3 filtered(vec2 pixel) {
    return in_quanta(Point(vec3(0.0), 0.0, backdrop((pixel + u_corner) * u_pixel))).light * u_weight;
}
