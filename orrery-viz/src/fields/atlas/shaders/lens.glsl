// A point mass in front of the picture, at the pointer.

// It is there while the pointer is held.
float einstein_radius() {
    return p_lens * u_pointer.z;
}

// Where the light that is seen at `image` would have fallen.
vec2 unlensed(vec2 image) {
    vec2 offset = image - u_pointer.xy;
    return image - offset * (einstein_radius() * einstein_radius() / max(dot(offset, offset), 1e-12));
}

// Moves a `place` to one of its two images, as often as their brightness says. Returns their total magnification.
float lensed(inout vec2 place, float lot) {
    if (einstein_radius() == 0.0) return 1.0;
    vec2 offset = (place - u_pointer.xy) / einstein_radius();
    float u = max(length(offset), 0.01), root = sqrt(u * u + 4.0);
    float magnification = (u * u + 2.0) / (u * root);
    float side = lot * magnification < 0.5 * (magnification + 1.0) ? 1.0 : -1.0;
    place = u_pointer.xy + normalize(offset + 1e-9) * (0.5 * einstein_radius() * (u + side * root));
    return magnification;
}
