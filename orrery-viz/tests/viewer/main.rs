//! The viewer: its input alone, its frames in a context with no window, and the real program in a
//! real window.

mod frames;
mod input;
#[cfg(target_os = "linux")]
mod window;

use std::{
    f64::consts::TAU,
    fs,
    io::BufReader,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use orrery_sim::{
    Bodies, Body, Column, Units,
    io::{self, Header, RunFolder},
};
use orrery_viz::{
    Size,
    viewer::egui::{self, Event, FullOutput, Key, Modifiers, PointerButton, Pos2, RawInput, Rect},
};

const SIZE: Size = Size::new(800, 600);
/// A view in which the sun is at (400, 300), and the planet 100 pixels from it.
const VIEW: [&str; 3] = ["camera.width=8", "camera.centre=[0,0,0]", "camera.inclination=0"];

/// Writes the snapshots with these `numbers` of a sun, and a planet that goes once round it in twelve.
fn write_run(folder: &Path, numbers: impl Iterator<Item = usize>) {
    fs::create_dir_all(folder).unwrap();
    for number in numbers {
        let time = number as f64 / 12.0;
        let (sin, cos) = (TAU * time).sin_cos();
        let planet = Body::new(1e-6, [cos, sin, 0.0], [-TAU * sin, TAU * cos, 0.0]);
        let mut bodies = Bodies::from_iter([Body::new(1.0, [0.0; 3], [0.0; 3]), planet]);
        bodies.set_column("name", Column::Text(vec!["Sun".into(), "Earth".into()])).unwrap();
        let path = RunFolder::new(folder).snapshot_path(number);
        io::write(path, &Header::new(time, Units::SOLAR), &bodies).unwrap();
    }
}

/// Tries until `attempt` gives something. The limit only keeps a failure from hanging.
#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(began.elapsed() < Duration::from_secs(180), "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

#[derive(Clone, PartialEq)]
struct Picture {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn open(path: &Path) -> Self {
        let file = BufReader::new(fs::File::open(path).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut rgb).unwrap().width as usize;
        Self { width, pixels: rgb.as_chunks().0.to_vec() }
    }

    /// What the command in the first line of a saved `view` makes. Cargo builds `orrery-export` beside
    /// the viewer when it tests the whole workspace.
    fn exported(view: &Path) -> Self {
        let (text, folder) = (fs::read_to_string(view).unwrap(), view.parent().unwrap());
        let command = text.lines().next().unwrap().strip_prefix("# ").unwrap();
        let built = Path::new(env!("CARGO_BIN_EXE_orrery-view")).parent().unwrap();
        let mut shell = Command::new("/bin/sh");
        let output =
            shell.args(["-c", command]).env("PATH", built).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
        Self::open(&folder.join("picture.png"))
    }

    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    fn is_lit(&self, x: usize, y: usize) -> bool {
        self.at(x, y).iter().any(|&level| level > 190)
    }

    fn levels(&self) -> impl Iterator<Item = u8> {
        self.pixels.as_flattened().iter().copied()
    }

    /// The most by which a channel differs from the `other` picture's.
    fn difference(&self, other: &Self) -> u8 {
        assert_eq!((self.width, self.pixels.len()), (other.width, other.pixels.len()));
        self.levels().zip(other.levels()).map(|(a, b)| a.abs_diff(b)).max().unwrap()
    }
}

/// The input of a frame that comes a sixtieth of a second after the last.
fn frame_with(events: Vec<Event>) -> RawInput {
    let corner = egui::pos2(SIZE.width as f32, SIZE.height as f32);
    RawInput {
        screen_rect: Some(Rect::from_min_max(Pos2::ZERO, corner)),
        events,
        ..RawInput::default()
    }
}

fn key(key: Key) -> Vec<Event> {
    let modifiers = Modifiers::NONE;
    Vec::from([true, false].map(|pressed| Event::Key {
        key,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers,
    }))
}

fn button(
    button: PointerButton,
    at: impl Into<Pos2>,
    pressed: bool,
    modifiers: Modifiers,
) -> Vec<Event> {
    let pos = at.into();
    vec![Event::PointerMoved(pos), Event::PointerButton { pos, button, pressed, modifiers }]
}

fn click(at: impl Into<Pos2> + Copy) -> Vec<Event> {
    [true, false]
        .map(|pressed| button(PointerButton::Primary, at, pressed, Modifiers::NONE))
        .concat()
}

/// Each piece of text in the panel, with its middle.
fn words(output: &FullOutput) -> Vec<(String, Pos2)> {
    let text = |clipped: &egui::epaint::ClippedShape| match &clipped.shape {
        egui::Shape::Text(it) => {
            Some((it.galley.text().to_owned(), it.visual_bounding_rect().center()))
        }
        _ => None,
    };
    output.shapes.iter().filter_map(text).collect()
}
