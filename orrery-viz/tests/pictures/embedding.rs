//! The renderer as a guest in a context of the caller's.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use glow::HasContext;
use orrery_viz::{
    Camera, Colour, DepositPath, Headless, PointRenderer, Points, RenderError, RenderSettings, Size,
};

use crate::{Sphere, every_path, headless, plain, positions, with_compute};

/// A host's state, as awkward as it can be, with a grey 64 by 48 framebuffer bound.
///
/// # Safety
/// The context must be current.
unsafe fn set_up_host(gl: &glow::Context) {
    // SAFETY: the caller's promise.
    unsafe {
        let colour = gl.create_renderbuffer().ok();
        gl.bind_renderbuffer(glow::RENDERBUFFER, colour);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, 64, 48);
        gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.framebuffer_renderbuffer(
            glow::FRAMEBUFFER,
            glow::COLOR_ATTACHMENT0,
            glow::RENDERBUFFER,
            colour,
        );
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.2; 4]);
        gl.viewport(10, 8, 40, 30);
        gl.scissor(0, 0, 45, 48);
        for switch in [glow::BLEND, glow::CULL_FACE, glow::DEPTH_TEST, glow::SCISSOR_TEST] {
            gl.enable(switch);
        }
        gl.cull_face(glow::FRONT_AND_BACK);
        gl.blend_func(glow::ZERO, glow::SRC_ALPHA);
        gl.blend_equation(glow::MIN);
        gl.color_mask(false, true, false, true);
        gl.polygon_mode(glow::FRONT_AND_BACK, glow::LINE);
        gl.pixel_store_i32(glow::PACK_ROW_LENGTH, 64);
        gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, 7);
        gl.bind_vertex_array(gl.create_vertex_array().ok());
        gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, gl.create_buffer().ok());
        gl.bind_texture(glow::TEXTURE_2D, gl.create_texture().ok());
        gl.bind_sampler(0, gl.create_sampler().ok());
        gl.bind_texture(glow::TEXTURE_2D_ARRAY, gl.create_texture().ok());
        let image = gl.create_texture().ok();
        gl.bind_texture(glow::TEXTURE_3D, image);
        gl.bind_image_texture(1, image, 2, false, 3, glow::READ_ONLY, glow::RG16F);
        gl.bind_buffer_range(glow::SHADER_STORAGE_BUFFER, 0, gl.create_buffer().ok(), 256, 64);
        gl.bind_buffer(glow::SHADER_STORAGE_BUFFER, gl.create_buffer().ok());
        gl.active_texture(glow::TEXTURE5);
    }
}

/// # Safety
/// The context must be current.
unsafe fn state(gl: &glow::Context) -> Vec<[i32; 4]> {
    use glow::*;
    let ask = |name| {
        let mut values = [0; 4];
        // SAFETY: the caller's promise; none of the names has more than four values.
        unsafe { gl.get_parameter_i32_slice(name, &mut values) };
        values
    };
    let switches = [BLEND, CULL_FACE, DEPTH_TEST, DITHER, SCISSOR_TEST];
    let modes = [BLEND_SRC_RGB, BLEND_DST_ALPHA, BLEND_EQUATION_RGB, COLOR_WRITEMASK, POLYGON_MODE];
    let frames = [
        DRAW_FRAMEBUFFER_BINDING,
        READ_FRAMEBUFFER_BINDING,
        VIEWPORT,
        SCISSOR_BOX,
        PACK_ROW_LENGTH,
    ];
    let objects = [
        CURRENT_PROGRAM,
        VERTEX_ARRAY_BINDING,
        ARRAY_BUFFER_BINDING,
        PIXEL_UNPACK_BUFFER_BINDING,
        ACTIVE_TEXTURE,
    ];
    let mut state: Vec<_> =
        [switches, modes, frames, objects].concat().into_iter().map(ask).collect();
    for unit in [TEXTURE0, TEXTURE1, ask(ACTIVE_TEXTURE)[0] as u32] {
        // SAFETY: the caller's promise.
        unsafe { gl.active_texture(unit) };
        state.extend([TEXTURE_BINDING_2D, TEXTURE_BINDING_2D_ARRAY, SAMPLER_BINDING].map(ask));
    }
    let image =
        [IMAGE_BINDING_NAME, IMAGE_BINDING_LEVEL, IMAGE_BINDING_LAYER, IMAGE_BINDING_FORMAT];
    let storage = [
        SHADER_STORAGE_BUFFER_BINDING,
        SHADER_STORAGE_BUFFER_START,
        SHADER_STORAGE_BUFFER_SIZE,
        IMAGE_BINDING_ACCESS,
    ];
    for (names, index) in [(image, 0), (image, 1), (storage, 0), (storage, 1)] {
        // SAFETY: the caller's promise.
        state.push(names.map(|name| unsafe { gl.get_parameter_indexed_i32(name, index) }));
    }
    state.push(ask(SHADER_STORAGE_BUFFER_BINDING));
    state
}

#[test]
fn it_draws_in_the_hosts_viewport_and_restores_the_hosts_state() {
    every_path().into_iter().for_each(draw_as_a_guest);
}

fn draw_as_a_guest(mut host: Headless) {
    let at = positions(&[[0.1, 0.05, 0.0]]);
    let layers = [Points::new(at.span(), &[Colour::WHITE]).with_sizes(&[0.1])];
    let (camera, settings) = (Camera::new([0.0; 3], 1.0), RenderSettings::default());
    let expected = host.draw(&layers, &camera, &settings, Size::new(40, 30)).unwrap();
    let mut pixels = [[[0u8; 4]; 64]; 48];
    // SAFETY: the host's context is current throughout, and `pixels` has the framebuffer's size.
    unsafe {
        let gl = glow::Context::from_loader_function(|name| host.entry_point(name));
        set_up_host(&gl);
        let before = state(&gl);
        let mut renderer =
            PointRenderer::with_path(|name| host.entry_point(name), host.path()).unwrap();
        renderer.measure(&layers, &camera, &settings, Size::new(8, 8)).unwrap();
        renderer.draw(&layers, &camera, &settings).unwrap();
        renderer.draw(&layers, &Camera { width: 0.0, ..camera }, &settings).unwrap_err();
        renderer.destroy();
        assert_eq!(state(&gl), before);
        let bytes = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut().as_flattened_mut()));
        gl.read_pixels(0, 0, 64, 48, glow::RGBA, glow::UNSIGNED_BYTE, bytes);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
    for (x, y) in (0..64).flat_map(|x| (0..48).map(move |y| (x, y))) {
        let inside = (10..45).contains(&x) && (8..38).contains(&y);
        let expected = if inside { expected.at(x - 10, 37 - y) } else { [51; 4] };
        assert_eq!(pixels[y as usize][x as usize], expected, "at {x}, {y}");
    }
}

#[test]
fn destroy_frees_every_object_and_is_safe_twice() {
    let host = with_compute();
    let camera = Camera::new([0.0; 3], 1.0);
    // SAFETY: the host's context is current throughout.
    unsafe {
        let gl = glow::Context::from_loader_function(|name| host.entry_point(name));
        let names = || (1..200).filter_map(std::num::NonZeroU32::new);
        let census = || {
            [
                names().filter(|&name| gl.is_texture(glow::NativeTexture(name))).count(),
                names().filter(|&name| gl.is_framebuffer(glow::NativeFramebuffer(name))).count(),
                names().filter(|&name| gl.is_buffer(glow::NativeBuffer(name))).count(),
                names().filter(|&name| gl.is_program(glow::NativeProgram(name))).count(),
                names().filter(|&name| gl.is_shader(glow::NativeShader(name))).count(),
            ]
        };
        let before = census();
        let mut renderer =
            PointRenderer::with_path(|name| host.entry_point(name), host.path()).unwrap();
        let at = positions(&[[0.0; 3]]);
        let layers = [Points::new(at.span(), &[Colour::WHITE]), Points::of_dust(at.span(), &[1.0])];
        let kept = renderer.upload(&layers, &camera).unwrap();
        let with_kept = census()[2];
        drop(renderer.upload(&layers, &camera).unwrap());
        renderer.measure(&kept, &camera, &plain(), Size::new(8, 8)).unwrap();
        assert_eq!(census()[2], with_kept, "dropped points are freed");
        assert!(census().iter().zip(before).all(|(&now, before)| now > before));
        renderer.destroy();
        renderer.destroy();
        assert_eq!(census(), before);
        assert_eq!(renderer.draw(&[], &camera, &plain()), Err(RenderError::Destroyed));
    }
}

#[test]
fn a_renderer_outlives_its_context_and_a_new_one_draws_the_same() {
    let (sphere, camera) = (Sphere::new(2000), Camera::new([0.0; 3], 6.0));
    let in_a_new_context = |path| {
        let host = Headless::with_path(path).unwrap();
        let mut pixels = vec![0u8; 4 * 64 * 48];
        // SAFETY: the host's context is current throughout, and `pixels` has the framebuffer's size.
        unsafe {
            let gl = glow::Context::from_loader_function(|name| host.entry_point(name));
            set_up_host(&gl);
            let mut renderer =
                PointRenderer::with_path(|name| host.entry_point(name), path).unwrap();
            let points = renderer.upload(&sphere.layers(), &camera).unwrap();
            renderer.draw(&points, &camera, &RenderSettings::default()).unwrap();
            let bytes = glow::PixelPackData::Slice(Some(&mut pixels));
            gl.read_pixels(0, 0, 64, 48, glow::RGBA, glow::UNSIGNED_BYTE, bytes);
            (renderer, pixels)
        }
    };
    for path in [DepositPath::Compute, DepositPath::Sprites, DepositPath::Processor] {
        let ((_orphan, before), (_, after)) = (in_a_new_context(path), in_a_new_context(path));
        assert!(before == after && before.chunks(4).any(|pixel| pixel[0] > 100));
    }
}

#[test]
fn a_loader_that_finds_nothing_is_told_what_to_install() {
    // SAFETY: no entry point is given, so none is called.
    let error = unsafe { PointRenderer::new(|_| std::ptr::null()) }.err().unwrap();
    assert!(error.to_string().contains("libgl1-mesa-dri"));
}

#[test]
fn two_contexts_share_a_thread_and_no_points_make_a_black_frame() {
    let (mut first, mut second) = (headless(), headless());
    let (camera, size) = (Camera::new([0.0; 3], 1.0), Size::new(3, 1));
    assert_eq!(first.draw(&[], &camera, &plain(), size).unwrap().pixels(), [[0, 0, 0, 255]; 3]);
    drop(first);
    assert_eq!(second.draw(&[], &camera, &plain(), size).unwrap().pixels(), [[0, 0, 0, 255]; 3]);
}

#[test]
fn bad_input_is_named() {
    let mut gpu = headless();
    let (good, bad) = (positions(&[[0.0; 3]]), positions(&[[0.0, f64::NAN, 0.0]]));
    let (point, size) = (Points::new(good.span(), &[Colour::WHITE]), Size::new(8, 8));
    for (points, size, words) in [
        (Points::new(bad.span(), &[Colour::WHITE]), size, "coordinate is NaN"),
        (Points::new(good.span(), &[]), size, "0 lights"),
        (point.with_sizes(&[-1.0]), size, "size is -1"),
        (Points::of_dust(good.span(), &[f64::INFINITY]), size, "cross section is inf"),
        (
            Points::new(good.span(), &[Colour { red: 1.0, green: f32::NAN, blue: 1.0 }]),
            size,
            "light is NaN",
        ),
        (point, Size::new(0, 8), "number of pixels is 0"),
        (point, Size::new(100_000, 8), "too large"),
    ] {
        let error = gpu.draw(&[points], &Camera::new([0.0; 3], 1.0), &plain(), size).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
