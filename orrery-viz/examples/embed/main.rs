//! The renderer in a window that is not its own, under drawing that is not its own.
//!
//! The arrow keys turn the galaxy. L throws the context away, as a driver's reset would, builds
//! everything again, and says whether the picture is the same.
#![expect(unsafe_code, reason = "the OpenGL edge")]

mod canvas;
mod galaxy;

use std::{error::Error, rc::Rc};

use glow::HasContext;
use orrery_viz::{Camera, PointRenderer, RenderError, RenderSettings, Uploaded};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{Key, NamedKey},
    window::WindowId,
};

use crate::{
    canvas::{Canvas, Host},
    galaxy::Galaxy,
};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// All that goes when the context does.
struct Graphics {
    renderer: PointRenderer,
    points: Uploaded,
    canvas: Canvas,
}

impl Graphics {
    fn new(host: Rc<Host>, galaxy: &Galaxy, camera: &Camera) -> Outcome<Self> {
        let canvas = Canvas::new(host)?;
        // SAFETY: the canvas's context is the only one, and stays current for as long as it lasts.
        let mut renderer = unsafe { PointRenderer::new(|name| canvas.entry_point(name)) }?;
        let points = renderer.upload(&galaxy.layers(), camera)?;
        Ok(Self { renderer, points, canvas })
    }

    fn paint(&mut self, camera: &Camera) -> Result<(), RenderError> {
        let [width, height] = self.canvas.fit_window();
        let settings = RenderSettings { exposure: 4.0, ..RenderSettings::default() };
        self.renderer.draw(&self.points, camera, &settings)?;

        // The host's own drawing: a gauge of the inclination.
        let (gl, length) = (&self.canvas.gl, f64::from(width - 40).max(0.0));
        // SAFETY: the context is current.
        unsafe {
            gl.enable(glow::SCISSOR_TEST);
            for (share, grey) in [(1.0, 0.25), (camera.inclination / 180.0, 0.9)] {
                gl.scissor(20, height / 30, (share * length) as i32, 4);
                gl.clear_buffer_f32_slice(glow::COLOR, 0, &[grey, grey, grey, 1.0]);
            }
            gl.disable(glow::SCISSOR_TEST);
        }
        Ok(())
    }
}

struct App {
    galaxy: Galaxy,
    camera: Camera,
    graphics: Option<Graphics>,
    outcome: Outcome,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Outcome {
        let host = Rc::new(Host::new(events)?);
        self.graphics = Some(Graphics::new(host, &self.galaxy, &self.camera)?);
        Ok(())
    }

    /// The old renderer is simply dropped: it makes no call to a context that may be gone.
    fn rebuild(&mut self) -> Outcome<&mut Graphics> {
        let host = self.graphics.take().ok_or("there is no window")?.canvas.host.clone();
        host.window.request_redraw();
        Ok(self.graphics.insert(Graphics::new(host, &self.galaxy, &self.camera)?))
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Outcome {
        let (Some(graphics), camera) = (&mut self.graphics, self.camera) else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => match graphics.paint(&camera) {
                Err(RenderError::ContextLost) => _ = self.rebuild()?,
                Err(error) => return Err(error.into()),
                Ok(()) if graphics.canvas.present()? => {}
                Ok(()) => _ = self.rebuild()?,
            },
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                graphics.canvas.host.window.request_redraw();
                let tilted = |degrees: f64| (camera.inclination + degrees).clamp(0.0, 180.0);
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) => events.exit(),
                    Key::Named(NamedKey::ArrowLeft) => self.camera.azimuth += 5.0,
                    Key::Named(NamedKey::ArrowRight) => self.camera.azimuth -= 5.0,
                    Key::Named(NamedKey::ArrowUp) => self.camera.inclination = tilted(5.0),
                    Key::Named(NamedKey::ArrowDown) => self.camera.inclination = tilted(-5.0),
                    Key::Character("l" | "L") => {
                        graphics.paint(&camera)?;
                        let before = graphics.canvas.pixels();
                        let graphics = self.rebuild()?;
                        graphics.paint(&camera)?;
                        let is_same = graphics.canvas.pixels() == before;
                        println!("a new context gives the same picture: {is_same}");
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.stop_on_error(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.handle(events, event);
        self.stop_on_error(events, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.graphics = None;
    }
}

fn main() -> Outcome {
    let camera = Camera { inclination: 60.0, ..Camera::new([0.0; 3], 16.0) };
    let mut app = App { galaxy: Galaxy::new(), camera, graphics: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
