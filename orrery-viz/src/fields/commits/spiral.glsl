// The twin of `Spiral` in spiral.rs, which writes the constants above this. A polar place is a
// radius and an angle on the disc, which turns.

float folds(float radius) {
    return log(radius / INNER_RADIUS);
}

// Some cards' sines are exact only within half a turn of 0.
vec2 heading(float angle) {
    angle -= TAU * round(angle / TAU);
    return vec2(cos(angle), sin(angle));
}

vec2 on_arm(float arm, float radius, float across) {
    float drift = DRIFT * heading(u_swell + DRIFT_WINDING * folds(radius) + STAGGER * arm).y;
    radius *= exp(drift / WINDING);
    float winding = WINDING + JITTER * heading(STAGGER * arm).y;
    return vec2(radius, TAU * arm / ARMS + winding * folds(radius) + drift + SPREAD * across);
}

vec2 on_disc(vec2 polar) {
    return polar.x * heading(polar.y + u_turn) * vec2(1.0, ASPECT);
}

// The angle of the density wave's first crest. It is more open than the arms, so it crosses them.
float crest(float radius) {
    return WAVE_WINDING * folds(radius);
}

// From 0 between the two crests to 1 on them.
float wave(vec2 polar) {
    return pow(max(0.5 + 0.5 * cos(2.0 * (polar.y - crest(polar.x))), 1e-6), WAVE_SHARPNESS);
}
