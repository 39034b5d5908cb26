//! Times whole frames of 1920 by 1080, with glow and tone, from points that are already on the card.
//!
//! An argument is a number of bodies, or a field and its count, as in `black-hole=30000000`. Each frame is
//! drawn into a framebuffer from a new angle or at a new time, and waited for.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{env, error::Error, f64::consts::TAU, time::Instant};

use glow::HasContext;
use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{
    Camera, Colour, DepositPath, Headless, PointRenderer, Points, RenderError, RenderSettings,
    Size,
    fields::{Moment, Sky},
    neighbour_sizes,
};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use rayon::prelude::*;

const FRAME: Size = Size::new(1920, 1080);

/// An exponential disc of unit scale, with a fifth of the bodies in a cusped Hernquist bulge.
struct Galaxy {
    positions: Vec3Array,
    sizes: Vec<f64>,
    lights: Vec<Colour>,
}

impl Galaxy {
    fn new(count: usize) -> Self {
        let in_bulge = |index: usize| index < count / 5;
        let body = |index: usize| {
            let mut random = ChaCha8Rng::seed_from_u64(index as u64);
            let [a, b, c, turn] =
                [(); 4].map(|()| (f64::from(random.next_u32()) + 0.5) / 2f64.powi(32));
            let (radius, height) = if in_bulge(index) {
                let (radius, up) = (0.2 / (1.05 / a.sqrt() - 1.0), 2.0 * b - 1.0);
                (radius * (1.0 - up * up).sqrt(), radius * up)
            } else {
                (-(a * b).ln(), 0.05 * (c / (1.0 - c)).ln())
            };
            Vector3::new(radius * (TAU * turn).cos(), radius * (TAU * turn).sin(), height)
        };
        let bodies: Vec<_> = (0..count).into_par_iter().map(body).collect();
        let positions = Vec3Array::from_fn(count, |index| bodies[index]);
        let colour = |index| {
            let hue = if in_bulge(index) {
                Colour::new(1.0, 0.8, 0.5)
            } else {
                Colour::new(0.6, 0.75, 1.0)
            };
            hue * (1.0 / count as f32)
        };
        let lights = (0..count).into_par_iter().map(colour).collect();
        Self { sizes: neighbour_sizes(positions.span()), positions, lights }
    }

    fn points(&self) -> Points<'_> {
        Points::new(self.positions.span(), &self.lights).with_sizes(&self.sizes)
    }
}

fn camera(frame: u32) -> Camera {
    Camera { inclination: 55.0, azimuth: f64::from(frame), ..Camera::new([0.0; 3], 16.0) }
}

/// A renderer that draws into a framebuffer, as a viewer's would.
struct Screen {
    gl: glow::Context,
    renderer: PointRenderer,
    _context: Headless,
}

impl Screen {
    fn new(path: DepositPath) -> Result<Self, Box<dyn Error>> {
        use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, RENDERBUFFER, RGBA8};
        let context = Headless::new()?;
        let (width, height) = (FRAME.width as i32, FRAME.height as i32);
        // SAFETY: the context is current, and no other is made while this one is in use.
        unsafe {
            let gl = glow::Context::from_loader_function(|name| context.entry_point(name));
            let pixels = Some(gl.create_renderbuffer()?);
            gl.bind_renderbuffer(RENDERBUFFER, pixels);
            gl.renderbuffer_storage(RENDERBUFFER, RGBA8, width, height);
            gl.bind_framebuffer(FRAMEBUFFER, Some(gl.create_framebuffer()?));
            gl.framebuffer_renderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, pixels);
            gl.viewport(0, 0, width, height);
            let renderer = PointRenderer::with_path(|name| context.entry_point(name), path)?;
            Ok(Self { gl, renderer, _context: context })
        }
    }

    /// The median of as many frames as half a second holds, after one that is not counted.
    fn milliseconds(
        &mut self,
        draw: impl Fn(&mut PointRenderer, u32) -> Result<(), RenderError>,
    ) -> Result<f64, Box<dyn Error>> {
        let mut times = Vec::new();
        while times.iter().skip(1).sum::<f64>() < 500.0 {
            let began = Instant::now();
            draw(&mut self.renderer, times.len() as u32)?;
            // SAFETY: the context is current.
            unsafe { self.gl.finish() };
            times.push(1e3 * began.elapsed().as_secs_f64());
        }
        times[1..].sort_by(f64::total_cmp);
        Ok(times[times.len().div_ceil(2)])
    }
}

fn time_bodies(count: usize) -> Result<(), Box<dyn Error>> {
    let (galaxy, settings) = (Galaxy::new(count), RenderSettings::default());
    for path in [DepositPath::Compute, DepositPath::Sprites, DepositPath::Processor] {
        let mut screen = Screen::new(path)?;
        let points = screen.renderer.upload(&[galaxy.points()], &camera(0))?;
        let time = screen.milliseconds(|it, frame| it.draw(&points, &camera(frame), &settings))?;
        println!("{count} bodies, {path:?}: {time:.2} ms");
    }
    Ok(())
}

/// Every point is drawn, at 60 frames to a second of the field's time.
fn time_field(name: &str, count: &str) -> Result<(), Box<dyn Error>> {
    let sky = Sky::open(name, &[&format!("count={count}")])?;
    let history = sky.field().manner(sky.values()).history;
    for (view, zoom, tilt) in
        [("its own view", 1.0, 1.0), ("from above", 1.0, 0.0), ("twice as near", 2.0, 1.0)]
    {
        let time = Screen::new(DepositPath::Compute)?.milliseconds(|renderer, frame| {
            let time = f64::from(frame) / 60.0;
            let (own, settings) = sky.staging(time);
            let camera =
                Camera { width: own.width / zoom, inclination: own.inclination * tilt, ..own };
            let moment = Moment { history, ..Moment::new(time, camera) };
            renderer.draw(&sky.sample(&moment), &camera, &settings)
        })?;
        println!("{name}, {count} points, {view}: {time:.2} ms");
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", Headless::new()?.device());
    env::args().skip(1).try_for_each(|argument| match argument.split_once('=') {
        Some((name, count)) => time_field(name, count),
        None => time_bodies(argument.parse()?),
    })
}
