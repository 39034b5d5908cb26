//! Times the viewer's own frames at 1920 by 1080, panel and all: while a source opens, and then while it is
//! orbited, zoomed and played.
//!
//! The arguments are the source and its settings. There is no window: each frame is drawn into a
//! framebuffer and waited for, so the processor and the card never overlap as they do in a window.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{
    env,
    error::Error,
    thread,
    time::{Duration, Instant},
};

use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, HasContext, RENDERBUFFER, RGBA8};
use orrery_viz::{
    Headless, Size,
    viewer::{
        Options, Screen, Status, Viewer,
        egui::{Event, Key, Modifiers, PointerButton, RawInput, Rect, pos2},
    },
};

type Outcome<T> = Result<T, Box<dyn Error>>;

const SIZE: Size = Size::new(1920, 1080);
/// The frames of a motion that are timed, unless they take longer than this.
const FRAMES: usize = 300;
const LONGEST: Duration = Duration::from_secs(6);
const DISPLAY_INTERVAL: Duration = Duration::from_micros(16_667);

struct Frame {
    /// Until the input was taken, until all had been handed to the driver, and until it was drawn.
    milliseconds: [f64; 3],
    status: Status,
}

struct Bench {
    viewer: Viewer,
    screen: Screen,
    gl: glow::Context,
    began: Instant,
    _context: Headless,
}

impl Bench {
    fn open(options: Options) -> Outcome<Self> {
        let (began, viewer) = (Instant::now(), Viewer::open(options, || ()));
        let context = Headless::new()?;
        // SAFETY: the context is current, and no other is made.
        unsafe {
            let gl = glow::Context::from_loader_function(|name| context.entry_point(name));
            let pixels = Some(gl.create_renderbuffer()?);
            gl.bind_renderbuffer(RENDERBUFFER, pixels);
            gl.renderbuffer_storage(RENDERBUFFER, RGBA8, SIZE.width as i32, SIZE.height as i32);
            gl.bind_framebuffer(FRAMEBUFFER, Some(gl.create_framebuffer()?));
            gl.framebuffer_renderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, pixels);
            let screen = Screen::new(|name| context.entry_point(name))?;
            Ok(Self { viewer, screen, gl, began, _context: context })
        }
    }

    /// Draws one, and waits out the rest of a display's interval.
    fn frame(&mut self, events: Vec<Event>) -> Outcome<Frame> {
        let (start, corner) = (Instant::now(), pos2(SIZE.width as f32, SIZE.height as f32));
        let lap = || 1e3 * start.elapsed().as_secs_f64();
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), corner));
        let time = Some(self.began.elapsed().as_secs_f64());
        let input = RawInput { screen_rect, time, events, ..RawInput::default() };
        let mut output = self.viewer.think(input)?;
        let mut milliseconds = [lap(); 3];
        self.screen.paint(&mut self.viewer, &mut output, || {
            milliseconds[1] = lap();
            // SAFETY: the context is current.
            unsafe { self.gl.finish() };
            Ok(())
        })?;
        milliseconds[2] = lap();
        thread::sleep(DISPLAY_INTERVAL.saturating_sub(start.elapsed()));
        Ok(Frame { milliseconds, status: *self.viewer.status() })
    }

    /// Tells each stage of opening as it is reached.
    fn wait_for_all(&mut self) -> Outcome<()> {
        let (mut frames, mut told) = (Vec::new(), None);
        loop {
            let Status { work, allowance, .. } = frames.push_mut(self.frame(Vec::new())?).status;
            let Some(allowance) = allowance else {
                frames.clear();
                continue;
            };
            let (available, seconds) = (work.available, self.began.elapsed().as_secs_f64());
            if told.replace(available) != Some(available) {
                println!("{seconds:6.2} s: a first picture from {available} bodies");
            }
            if allowance.is_at_rest && !work.is_partial {
                println!("{seconds:6.2} s: all are drawn, with {} MB uploaded", work.bytes >> 20);
                report("opening", &frames);
                return Ok(());
            }
        }
    }

    /// Times a motion, which has these `events` in each frame.
    fn time(&mut self, name: &str, events: impl Fn(usize) -> Vec<Event>) -> Outcome<()> {
        let began = Instant::now();
        let steps = (0..FRAMES).take_while(|_| began.elapsed() < LONGEST);
        report(name, &steps.map(|step| self.frame(events(step))).collect::<Outcome<Vec<_>>>()?);
        Ok(())
    }
}

fn report(name: &str, frames: &[Frame]) {
    let spread = |value: &dyn Fn(&Frame) -> f64| {
        let mut values = Vec::from_iter(frames.iter().map(value));
        values.sort_by(f64::total_cmp);
        [0.0, 0.5, 0.99, 1.0].map(|share| values[(share * (frames.len() - 1) as f64) as usize])
    };
    let coarse = frames.iter().filter(|it| it.status.allowance.is_some_and(|it| it.is_coarse));
    let [fewest, median, _, most] = spread(&|frame| frame.status.work.selected as f64);
    println!("{name}: {} frames, {} of them at half size", frames.len(), coarse.count());
    println!("  drawn: median {median}, from {fewest} to {most}");
    for (part, lap) in [("whole frame", 2), ("processor", 1), ("input, panel", 0)] {
        let [_, median, high, worst] = spread(&|frame| frame.milliseconds[lap]);
        println!("  {part:12}  median {median:5.1} ms, 99th {high:5.1} ms, worst {worst:5.1} ms");
    }
}

fn main() -> Outcome<()> {
    let mut arguments = env::args().skip(1);
    let source = arguments.next().ok_or("name a source")?.into();
    let (settings, size) = (arguments.collect(), Some(SIZE));
    let mut bench =
        Bench::open(Options { source, settings, is_paused: true, size, ..Options::default() })?;
    println!("{}", bench.screen.device());
    bench.wait_for_all()?;

    let (modifiers, button) = (Modifiers::NONE, PointerButton::Secondary);
    let key = |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    let drag = |step: usize| Event::PointerMoved(pos2(210.0 + 4.0 * step as f32, 500.0));
    bench.frame(vec![Event::PointerButton {
        pos: pos2(200.0, 500.0),
        button,
        pressed: true,
        modifiers,
    }])?;
    bench.time("orbiting", |step| vec![drag(step)])?;
    let zoom = |step| key(if step < FRAMES / 2 { Key::PageUp } else { Key::PageDown });
    bench.time("zooming", |step| Vec::from_iter((step % 10 == 0).then(|| zoom(step))))?;
    let span = &bench.viewer.stage().clock.span;
    if span.start() != span.end() {
        bench.frame(vec![key(Key::Space)])?;
        bench.time("playing", |step| vec![drag(step)])?;
        println!("  it reached time {}", bench.viewer.stage().clock.time);
    }
    Ok(())
}
