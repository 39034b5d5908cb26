//! The window, its events and its context.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{ffi::CString, num::NonZero, ptr, time::Instant};

use egui::{ViewportId, ViewportInfo};
use glutin::{
    config::{Config, ConfigTemplateBuilder},
    context::{ContextApi, ContextAttributesBuilder, PossiblyCurrentContext, Robustness, Version},
    display::GetGlDisplay,
    error::ErrorKind,
    prelude::*,
    surface::{Surface, SwapInterval, WindowSurface},
};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize},
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    raw_window_handle::HasWindowHandle,
    window::{Window, WindowId},
};

use super::{Options, Screen, Viewer, ViewerError};
use crate::{PointRenderer, RenderError};

/// Opens a window on a source, and returns when it is closed. It must be called on the main thread.
pub fn run(options: Options) -> Result<(), ViewerError> {
    let refuse = |option, problem: String| Err(ViewerError::Option { option, problem });
    let (size, folder) = (options.size, &options.folder);
    if let Some(Err(error)) = size.map(|size| size.check(PointRenderer::MAX_SIDE)) {
        return refuse("--size", error.to_string());
    } else if !folder.as_os_str().is_empty() && !folder.is_dir() {
        return refuse("--out", format!("{} is not a folder; make it first", folder.display()));
    }
    let events = EventLoop::new().map_err(no_display)?;
    let proxy = events.create_proxy();
    let viewer = Viewer::open(options, move || _ = proxy.send_event(()));
    let mut app =
        App { viewer, size, host: None, graphics: None, is_hidden: false, outcome: Ok(()) };
    events.run_app(&mut app).map_err(no_display)?;
    app.outcome
}

fn no_display(error: impl ToString) -> ViewerError {
    // winit begins with the place in its own source.
    let text = error.to_string();
    let is_placed = text.starts_with("os error at ");
    let cause = text.split_once(": ").filter(|_| is_placed).map_or(&*text, |(_, cause)| cause);
    ViewerError::NoDisplay(cause.trim_end_matches('.').to_owned())
}

fn no_driver(error: impl ToString) -> ViewerError {
    ViewerError::NoDriver(error.to_string())
}

/// What outlasts a context.
struct Host {
    window: Window,
    config: Config,
    info: ViewportInfo,
}

impl Host {
    fn new(events: &ActiveEventLoop, size: Option<crate::Size>) -> Result<Self, ViewerError> {
        let window = Window::default_attributes().with_title("Orrery");
        let window = match size {
            Some(size) => window.with_inner_size(PhysicalSize::new(size.width, size.height)),
            None => window.with_inner_size(LogicalSize::<u32>::from(Options::SIZE.sides())),
        };
        let template =
            ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
        let builder = DisplayBuilder::new().with_window_attributes(Some(window));
        let plainest = |configs: Box<dyn Iterator<Item = Config> + '_>| {
            configs.min_by_key(GlConfig::num_samples).expect("glutin offers at least one")
        };
        let (window, config) = builder.build(events, template, plainest).map_err(no_driver)?;
        let window = window.ok_or_else(|| no_display("none was made"))?;
        Ok(Self { window, config, info: ViewportInfo::default() })
    }
}

/// All that goes when the context does.
struct Graphics {
    screen: Screen,
    input: egui_winit::State,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
}

impl Graphics {
    fn new(Host { window, config, .. }: &Host, viewer: &Viewer) -> Result<Self, ViewerError> {
        let (display, handle) = (config.display(), window.window_handle().map_err(no_display)?);
        let attributes = window.build_surface_attributes(Default::default()).map_err(no_display)?;
        // SAFETY: the host outlives the graphics, whose context stays current for as long as they last.
        unsafe {
            let create = |(major, robustness)| {
                let wishes = ContextAttributesBuilder::new()
                    .with_context_api(ContextApi::OpenGl(Some(Version::new(major, 3))))
                    .with_robustness(robustness);
                display.create_context(config, &wishes.build(Some(handle.as_raw())))
            };
            // Some drivers give no later version than the one asked for.
            let context = create((4, Robustness::RobustLoseContextOnReset))
                .or_else(|_| create((4, Robustness::NotRobust)))
                .or_else(|_| create((3, Robustness::NotRobust)))
                .map_err(no_driver)?;
            let surface = display.create_window_surface(config, &attributes).map_err(no_driver)?;
            let context = context.make_current(&surface).map_err(no_driver)?;
            // Not every display has a rate to keep to.
            let _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZero::<u32>::MIN));
            let find = |name: &str| {
                CString::new(name).map_or(ptr::null(), |it| display.get_proc_address(&it))
            };
            let screen = Screen::new(find).map_err(|error| match error {
                RenderError::NoDriver(cause) => no_driver(cause),
                _ => error.into(),
            })?;
            let scale = Some(window.scale_factor() as f32);
            let input = egui_winit::State::new(
                viewer.ui().clone(),
                ViewportId::ROOT,
                window,
                scale,
                None,
                None,
            );
            Ok(Self { screen, input, surface, context })
        }
    }
}

impl Drop for Graphics {
    fn drop(&mut self) {
        // A context and its surface last for as long as they are current.
        let _ = self.context.make_not_current_in_place();
    }
}

struct App {
    viewer: Viewer,
    size: Option<crate::Size>,
    graphics: Option<Graphics>,
    host: Option<Host>,
    is_hidden: bool,
    outcome: Result<(), ViewerError>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), ViewerError> {
        self.graphics = None;
        let host = self.host.take().map_or_else(|| Host::new(events, self.size), Ok)?;
        let host = self.host.insert(host);
        self.viewer.forget_graphics();
        self.graphics = Some(Graphics::new(host, &self.viewer)?);
        host.window.request_redraw();
        Ok(())
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<(), ViewerError> {
        let (Some(Host { window, info, .. }), Some(graphics)) =
            (&mut self.host, &mut self.graphics)
        else {
            return Ok(());
        };
        let Graphics { screen, input, surface, context } = graphics;
        let PhysicalSize { width, height } = window.inner_size();
        events.set_control_flow(ControlFlow::Wait);
        if self.is_hidden || width == 0 || height == 0 {
            return Ok(());
        }
        window.resize_surface(surface, context);
        let mut given = input.take_egui_input(window);
        let viewport = given.viewports.entry(ViewportId::ROOT).or_default();
        viewport.fullscreen = Some(window.fullscreen().is_some());
        let mut output = self.viewer.think(given)?;
        input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let orders = output.viewport_output.values_mut().flat_map(|it| it.commands.drain(..));
        egui_winit::process_viewport_commands(
            self.viewer.ui(),
            info,
            orders,
            window,
            &mut Vec::new(),
        );
        if info.close_requested() {
            events.exit();
        }
        let present = || {
            surface.swap_buffers(context).map_err(|error| match error.error_kind() {
                ErrorKind::ContextLost => RenderError::ContextLost,
                _ => RenderError::Driver(error.to_string()),
            })
        };
        let began = Instant::now();
        match screen.paint(&mut self.viewer, &mut output, present) {
            Err(RenderError::ContextLost) => return self.open(events),
            Err(error) => return Err(error.into()),
            Ok(Some(wait)) if wait.is_zero() => window.request_redraw(),
            Ok(wait) => {
                let until = wait.and_then(|wait| began.checked_add(wait));
                events.set_control_flow(until.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            }
        }
        Ok(())
    }

    fn request_redraw(&self) {
        self.host.iter().for_each(|host| host.window.request_redraw());
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<(), ViewerError>) {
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

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            self.request_redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.request_redraw();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return events.exit(),
            WindowEvent::RedrawRequested if events.exiting() => return,
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw(events);
                return self.stop_on_error(events, outcome);
            }
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            _ => {}
        }
        if let (Some(host), Some(graphics)) = (&self.host, &mut self.graphics)
            && graphics.input.on_window_event(&host.window, &event).repaint
        {
            host.window.request_redraw();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.graphics, self.host) = (None, None);
    }
}
