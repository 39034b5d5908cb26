// What a telescope adds: stars, far galaxies, and the spikes of whatever is bright and small.
// Places are in widths of the picture, and `blur` is the standard deviation of a point's image.

// What the optics make of a unit of light beside its core: four spikes and a halo, which end at `extent`.
float spikes(vec2 offset, float blur, float extent) {
    float r = length(offset);
    vec2 aside = abs(mat2(0.966, 0.259, -0.259, 0.966) * offset);
    float rays = bell(min(aside.x, aside.y) / blur) / blur * 2e-4 / ((r + 0.003) * (r + 0.003));
    return (rays + 6e-5 / pow(r * r + 1.5e-6, 1.5)) * (1.0 - smoothstep(0.0, extent, r));
}

// One thing in some of the cells of a grid, clear of its edges. Gives the offset from it, and its dice.
bool scattered(vec2 place, float side, float share, uint layer, out vec2 offset, out uint dice) {
    vec2 cell = floor(place / side);
    dice = hash(name_of(ivec2(cell), layer));
    offset = place - side * (cell + 0.2 + 0.6 * vec2(draw(dice), draw(dice)));
    return draw(dice) < share;
}

vec3 stars(vec2 place, float blur, float side, float share, float light, uint layer) {
    vec2 offset;
    uint dice;
    if (!scattered(place, side, share, layer, offset, dice)) return vec3(0.0);
    vec3 colour = mix(vec3(1.0, 0.62, 0.36), vec3(0.62, 0.78, 1.0), draw(dice));
    // However few the pixels, a star stays within its cell.
    float sharp = min(blur, 0.07 * side);
    float image = bell(length(offset) / sharp) / (TAU * blur * blur) + spikes(offset, blur, 0.2 * side);
    return colour * light / (0.08 + draw(dice)) * image;
}

vec3 far_galaxies(vec2 place, float blur) {
    vec2 offset;
    uint dice;
    if (!scattered(place, 0.06, 0.4, 23u, offset, dice)) return vec3(0.0);
    vec2 axis = heading(TAU * draw(dice));
    float size = 4e-4 + 1.1e-3 * pow(draw(dice), 3.0);
    vec2 sizes = sqrt(blur * blur + size * size * vec2(1.0, 0.08 + 0.5 * draw(dice)));
    float r = length(vec2(dot(offset, axis), dot(offset, vec2(-axis.y, axis.x))) / sizes);
    vec3 colour = mix(vec3(1.0, 0.55, 0.3), vec3(0.8, 0.8, 1.0), draw(dice));
    return colour * 0.09 * size * size / (sizes.x * sizes.y) * exp(-r);
}

vec3 sky_at(vec2 place, float blur) {
    place = clamp(place, -1e3, 1e3);
    return stars(place, blur, 0.017, 0.4, 1.2e-8, 20u) + stars(place, blur, 0.07, 0.45, 1.6e-7, 21u)
        + stars(place, blur, 0.23, 0.5, 5e-6, 22u) + far_galaxies(place, blur);
}

vec3 backdrop(vec2 image) {
    vec2 place = unlensed(image);
    float blur = length(vec2(2e-4, 0.6 * u_pixel));
    // The core's spikes shrink with it, or they would outshine the galaxy.
    float span = min(p_radius / u_width, 0.45);
    float glare = spikes(place - place_of(vec3(0.0)), length(vec2(blur, 7e-4)), 0.4 * span) * span * span;
    return p_sky * sky_at(place, blur) + p_core_colour * (0.012 * p_diffraction * sqrt(p_bulge) * glare);
}
