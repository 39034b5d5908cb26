//! Times the viewer's own frames at 1920 by 1080, panel and all, while a drag orbits a source.
//!
//! The arguments are the source and its settings. There is no window: each frame is drawn into a
//! framebuffer and waited for.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{env, error::Error, thread, time::Instant};

use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, HasContext, RENDERBUFFER, RGBA8};
use orrery_viz::{
    Headless, Size,
    viewer::{
        Options, Screen, Viewer,
        egui::{Event, Modifiers, PointerButton, RawInput, Rect, pos2},
    },
};

const FRAME: Size = Size::new(1920, 1080);
/// The frames in which the governor finds its feet, and those that are then timed.
const FRAMES: [usize; 2] = [60, 300];

fn main() -> Result<(), Box<dyn Error>> {
    let (began, mut arguments) = (Instant::now(), env::args().skip(1));
    let source = arguments.next().ok_or("name a source")?.into();
    let options = Options {
        source,
        settings: arguments.collect(),
        is_paused: true,
        size: Some(FRAME),
        ..Options::default()
    };
    let (mut viewer, context) = (Viewer::open(options, || ()), Headless::new()?);
    // SAFETY: the context is current, and no other is made.
    let (gl, mut screen) = unsafe {
        let gl = glow::Context::from_loader_function(|name| context.entry_point(name));
        let pixels = Some(gl.create_renderbuffer()?);
        gl.bind_renderbuffer(RENDERBUFFER, pixels);
        gl.renderbuffer_storage(RENDERBUFFER, RGBA8, FRAME.width as i32, FRAME.height as i32);
        gl.bind_framebuffer(FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_renderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, pixels);
        (gl, Screen::new(|name| context.entry_point(name))?)
    };
    println!("{}", screen.device());
    let mut frame = |events: Vec<Event>| {
        let (start, corner) = (Instant::now(), pos2(FRAME.width as f32, FRAME.height as f32));
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), corner));
        let time = Some(began.elapsed().as_secs_f64());
        let mut output =
            viewer.think(RawInput { screen_rect, time, events, ..RawInput::default() })?;
        let wait = screen.paint(&mut viewer, &mut output, || {
            // SAFETY: the context is current.
            unsafe { gl.finish() };
            Ok(())
        })?;
        Ok::<_, Box<dyn Error>>((1e3 * start.elapsed().as_secs_f64(), *viewer.status(), wait))
    };

    let mut has_picture = false;
    let whole = loop {
        let (_, status, wait) = frame(Vec::new())?;
        if status.allowance.is_some() && !std::mem::replace(&mut has_picture, true) {
            println!("first picture after {:.1?}", began.elapsed());
        }
        if status.allowance.is_some_and(|it| it.is_at_rest) && !status.work.is_partial {
            break status.work.selected;
        } else if wait.is_none_or(|wait| !wait.is_zero()) {
            thread::sleep(std::time::Duration::from_millis(10));
        }
    };
    println!("all {whole} bodies after {:.1?}", began.elapsed());

    let (pos, modifiers) = (pos2(200.0, 500.0), Modifiers::NONE);
    frame(vec![Event::PointerButton {
        pos,
        button: PointerButton::Secondary,
        pressed: true,
        modifiers,
    }])?;
    let drag =
        |step: usize| frame(vec![Event::PointerMoved(pos2(210.0 + 4.0 * step as f32, 500.0))]);
    let mut frames =
        (0..FRAMES[0] + FRAMES[1]).map(drag).collect::<Result<Vec<_>, _>>()?.split_off(FRAMES[0]);
    let drawn = frames.iter().map(|(_, status, _)| status.work.selected);
    let (fewest, most) = (drawn.clone().min().unwrap_or(0), drawn.max().unwrap_or(0));
    let coarse = frames.iter().filter(|it| it.1.allowance.is_some_and(|it| it.is_coarse)).count();
    frames.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [median, high, worst] =
        [0.5, 0.99, 1.0].map(|share| frames[(share * (FRAMES[1] - 1) as f64) as usize].0);
    println!("{median:.1} ms a frame; 99% within {high:.1} ms, all within {worst:.1} ms");
    println!("{fewest} to {most} bodies drawn; {coarse} of {} frames at half size", FRAMES[1]);
    Ok(())
}
