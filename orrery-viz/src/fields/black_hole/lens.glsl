// Where the gas is seen, and in what light. Vectors are along the camera's axes, from the hole.

// The radius of a particle, which keeps its magnification finite straight behind the hole.
const float GRAIN = 0.02;
// The third image is a ring thinner than a pixel, so one piece in this many draws it for them all.
const uint RING_STRIDE = 8u;
// The reach of the pointer, in widths of the view.
const float STIRRED = 0.07;

vec4 look_up(sampler2D table, vec2 shares) {
    return sample_at(table, 0.5 + shares * vec2(textureSize(table, 0) - 1));
}

vec4 ray_at(float impact, float sweep) {
    return look_up(t_rays, vec2(sweep / LONGEST_SWEEP, impact / (impact + MIDDLE_IMPACT)));
}

// Turns each ring about the pointer by itself, which keeps areas and so brightness.
vec2 stirred(vec2 place, float sense) {
    vec2 offset = place - u_pointer.xy;
    float angle = sense * p_swirl * exp(-dot(offset, offset) / (STIRRED * STIRRED));
    return u_pointer.xy + cos(angle) * offset + sin(angle) * vec2(-offset.y, offset.x);
}

Point light_of(uint id, int image) {
    if (image == 2 && id % RING_STRIDE != 0u) return NO_POINT;
    Gas gas = gas_of(id);
    float flux = flux_at(gas.radius);
    if (flux <= 0.0 || (image > 0 && !p_lensing)) return NO_POINT;

    vec3 seen = u_axes * gas.position;
    float aside = length(seen.xy), stretch = 1.0, gain = 1.0, passed = image == 2 ? float(RING_STRIDE) : 1.0;
    if (p_lensing) {
        float direct = atan(aside, seen.z);
        float sweep = image == 0 ? direct : image == 1 ? TAU - direct : TAU + direct;
        float row = log(gas.radius / RADII.x) / log(RADII.y / RADII.x);
        vec2 aim = look_up(t_aims, vec2(sweep / LONGEST_SWEEP, row)).xy;
        float impact = aim.x * gas.radius;
        seen = vec3(seen.xy * ((image == 1 ? -impact : impact) / max(aside, 1e-9)), 0.0);
        // The magnification is the stretch away from the hole times the stretch round it.
        stretch = aim.y;
        gain = stretch * length(vec2(impact, GRAIN)) / length(vec2(aside, GRAIN));
        // The ray comes through the disc's plane after each half turn.
        for (int half_turns = 1; half_turns <= image; half_turns++) {
            passed *= clearness_at(ray_at(impact, sweep - 0.5 * TAU * float(half_turns)).x);
        }
    }

    // The light's frequency at the eye over that at the gas, from its angular momentum about the disc's axis.
    float momentum = dot(vec2(seen.y, -seen.x), u_axes[2].xy);
    float shift = sqrt(1.0 - 3.0 / gas.radius) / (1.0 - momentum * pow(gas.radius, -1.5));
    if (!p_redshift) shift = 1.0;
    // A black body stays one, at a shifted temperature.
    float kelvin = p_temperature * sqrt(sqrt(flux)) * shift;
    vec3 colour = look_up(t_colours, vec2(log(kelvin / KELVINS.x) / log(KELVINS.y / KELVINS.x), 0.0)).rgb;

    // Fewer particles are each broader, beyond the blur that every point has.
    float size = 3.0 * gas.radius * inversesqrt(float(u_count) * float(u_slots) / float(SLOTS));
    size *= min(sqrt(gain), 2.5 * stretch);
    float blur = 0.7 * u_pixel * u_width;
    vec3 position = seen * u_axes;
    if (u_pointer.z > 0.0) position = moved_to(position, stirred(place_of(position), 1.0));
    // Seen aslant, the same light is crowded into less of the picture. One factor for all of it offsets that.
    float aperture = sqrt(4.0 * abs(u_axes[2].z) + 0.375);
    float light = aperture * flux * gas.area * gain * passed * (shift * shift) * (shift * shift);
    return Point(position, sqrt(max(size * size - blur * blur, 0.0)), colour * light);
}
