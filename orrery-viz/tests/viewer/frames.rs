//! Whole frames of real sources, in a context with no window.
#![expect(unsafe_code, reason = "the OpenGL edge")]

mod fields;

use std::{
    f64::consts::TAU,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, HasContext, RENDERBUFFER, RGB, RGBA8, UNSIGNED_BYTE};
use orrery_sim::{Simulation, io, scene::Scene};
use orrery_viz::{
    Headless,
    viewer::{
        Options, Screen, Viewer,
        egui::{DroppedFile, Event, Key, Pos2, RawInput, vec2},
    },
};
use tempfile::TempDir;

use crate::{Picture, SIZE, VIEW, click, eventually, frame_with, key, words, write_run};

struct Graphics {
    screen: Screen,
    gl: glow::Context,
    _context: Headless,
}

impl Graphics {
    fn new() -> Self {
        let context = Headless::new().unwrap();
        // SAFETY: the context is current, and no other is made while this one is in use.
        unsafe {
            let gl = glow::Context::from_loader_function(|name| context.entry_point(name));
            let pixels = gl.create_renderbuffer().ok();
            gl.bind_renderbuffer(RENDERBUFFER, pixels);
            gl.renderbuffer_storage(RENDERBUFFER, RGBA8, SIZE.width as i32, SIZE.height as i32);
            gl.bind_framebuffer(FRAMEBUFFER, gl.create_framebuffer().ok());
            gl.framebuffer_renderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, pixels);
            Self {
                screen: Screen::new(|name| context.entry_point(name)).unwrap(),
                gl,
                _context: context,
            }
        }
    }
}

struct Seat {
    viewer: Viewer,
    graphics: Option<Graphics>,
    folder: TempDir,
    words: Vec<(String, Pos2)>,
}

impl Seat {
    /// Paused, once the first picture is drawn.
    fn open(source: impl AsRef<Path>, settings: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = Options {
            source: source.as_ref().into(),
            settings: settings.iter().map(|&it| it.into()).collect(),
            is_paused: true,
            size: Some(SIZE),
            folder: folder.path().into(),
            ..Options::default()
        };
        let (graphics, viewer) = (Some(Graphics::new()), Viewer::open(options, || ()));
        let mut seat = Self { viewer, graphics, folder, words: Vec::new() };
        seat.until(|seat| seat.viewer.status().allowance.is_some());
        seat
    }

    fn take(&mut self, input: RawInput) {
        // Frames this long keep the tests short.
        let mut output = self.viewer.think(RawInput { predicted_dt: 0.1, ..input }).unwrap();
        self.words = words(&output);
        self.graphics
            .as_mut()
            .unwrap()
            .screen
            .paint(&mut self.viewer, &mut output, || Ok(()))
            .unwrap();
    }

    fn send(&mut self, events: Vec<Event>) {
        self.take(frame_with(events));
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        eventually(|| {
            self.send(Vec::new());
            is_done(self).then_some(())
        });
    }

    fn is_refined(&self) -> bool {
        let status = self.viewer.status();
        status.allowance.is_some_and(|it| it.is_at_rest)
            && !status.work.is_partial
            && !status.work.is_unfinished
    }

    fn time(&self) -> f64 {
        self.viewer.stage().clock.time
    }

    fn find(&self, text: &str) -> Option<Pos2> {
        self.words.iter().rfind(|(word, _)| word == text).map(|&(_, place)| place)
    }

    #[track_caller]
    fn press(&mut self, text: &str) {
        self.until(|seat| seat.find(text).is_some());
        self.send(Vec::new());
        self.send(click(self.find(text).unwrap()));
    }

    fn picture(&self) -> Picture {
        let (width, mut pixels) = (SIZE.width as usize, vec![[0; 3]; SIZE.area()]);
        let bytes = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        let gl = &self.graphics.as_ref().unwrap().gl;
        // SAFETY: the context is current, and this fills `bytes` exactly.
        unsafe {
            gl.read_pixels(0, 0, width as i32, SIZE.height as i32, RGB, UNSIGNED_BYTE, bytes)
        };
        Picture { width, pixels: pixels.rchunks(width).flatten().copied().collect() }
    }

    /// Hides the panel, and checks the picture and a saved one against the export of a saved view.
    #[track_caller]
    fn assert_equals_export(&mut self) {
        self.send(key(Key::Tab));
        self.until(Self::is_refined);
        self.send([Key::V, Key::P].map(key).concat());
        self.until(|seat| seat.words.is_empty());
        let exported = Picture::exported(&self.folder.path().join("view-0001.toml"));
        assert!(exported.levels().any(|level| level > 50));
        let saved = Picture::open(&self.folder.path().join("picture-0001.png"));
        let differences = [self.picture(), saved].map(|picture| picture.difference(&exported));
        assert!(differences.iter().all(|&it| it <= 2), "{differences:?}");
    }
}

fn run_of(snapshots: usize) -> TempDir {
    let run = tempfile::tempdir().unwrap();
    write_run(run.path(), 0..snapshots);
    run
}

#[test]
fn a_run_glides_along_its_orbit_and_is_followed_as_it_grows() {
    let run = run_of(4);
    let mut seat = Seat::open(run.path(), &VIEW);
    seat.send(
        [Key::Tab, Key::CloseBracket, Key::CloseBracket, Key::CloseBracket, Key::Space]
            .map(key)
            .concat(),
    );
    let mut times = Vec::new();
    while seat.time() < 0.25 {
        let before = seat.time();
        seat.until(|seat| seat.time() > before);
        let (sin, cos) = (TAU * seat.time()).sin_cos();
        let pixel =
            seat.picture().at((400.0 + 100.0 * cos) as usize, (300.0 - 100.0 * sin) as usize);
        assert!(pixel.iter().any(|&level| level > 150), "{pixel:?} at {}", seat.time());
        times.push(seat.time());
    }
    assert!(times.len() >= 10);
    write_run(run.path(), 4..7);
    seat.until(|seat| seat.time() == 0.5 && seat.is_refined());
    assert!(seat.picture().is_lit(300, 300));
}

#[test]
fn the_timeline_and_single_steps_reach_any_snapshot() {
    let run = run_of(25);
    let mut seat = Seat::open(run.path(), &VIEW);
    seat.until(|seat| seat.find("↺").is_some());
    seat.send(Vec::new());
    seat.send(click(seat.find("↺").unwrap() + vec2(60.0, 0.0)));
    seat.until(|seat| seat.time() > 0.0);
    let number = (seat.time() * 12.0).round();
    seat.send(Vec::from_iter((3..number as usize).flat_map(|_| key(Key::Comma))));
    seat.until(|seat| seat.time() == 0.25 && seat.picture().is_lit(400, 200));
    seat.send([Key::Period; 3].map(key).concat());
    seat.until(|seat| seat.time() == 0.5 && seat.picture().is_lit(300, 300));
}

#[test]
fn hovering_tells_a_bodys_orbit_and_a_double_click_follows_it() {
    let run = run_of(13);
    let mut seat = Seat::open(run.path(), &VIEW);
    seat.send(vec![Event::PointerMoved([503.0, 302.0].into())]);
    let facts = ["Earth", "0.333 M⊕", "29.8 km/s", "Sun", "1 au", "0.000", "1 yr"];
    seat.until(|seat| facts.iter().all(|fact| seat.find(fact).is_some()));
    seat.send([click([503.0, 302.0]), click([503.0, 302.0]), key(Key::Space)].concat());
    seat.until(|seat| seat.time() > 0.1 && !seat.viewer.stage().rig.is_moving());
    let (camera, (sin, cos)) = (seat.viewer.stage().rig.camera, (TAU * seat.time()).sin_cos());
    assert!((camera.centre.x - cos).hypot(camera.centre.y - sin) < 1e-3 && camera.width < 3.0);

    // A saved path keeps to the body at other times too: at the start, it is at x = 1.
    [Key::Space, Key::K, Key::V].into_iter().for_each(|pressed| seat.send(key(pressed)));
    let path = seat.folder.path().join("view-0001.toml");
    let settings = orrery_viz::sources::view_settings("run", path).unwrap();
    drop(seat);
    let settings = Vec::from_iter(settings.iter().map(String::as_str).chain(["camera.time=0"]));
    let centre = Seat::open(run.path(), &settings).viewer.stage().rig.camera.centre;
    assert!((centre.x - 1.0).hypot(centre.y) < 1e-3, "{centre}");
}

#[test]
fn a_live_scene_restyled_in_the_panel_equals_its_export_and_saves_the_true_bodies() {
    let mut seat = Seat::open("collision", &["count=3000"]);
    seat.send([Key::Space, Key::ArrowUp, Key::PageUp, Key::Equals].map(key).concat());
    seat.until(|seat| seat.time() > 0.01 && seat.find("not measured yet").is_none());
    seat.send(key(Key::Space));
    let (time, drawn) = (seat.time(), seat.viewer.status().work.available);
    seat.press("halo");
    seat.until(|seat| seat.viewer.status().work.available == 3000);
    assert!(drawn < 3000 && seat.time() == time);

    seat.press("Save a snapshot");
    let saved = io::read(seat.folder.path().join("bodies-0001.hdf5")).unwrap();
    let setup = Scene::open("collision", &["count=3000"]).unwrap().build().unwrap();
    let mut simulation = Simulation::new(setup.bodies, setup.units, setup.settings).unwrap();
    simulation.advance_to(time).unwrap();
    assert!(saved.bodies.positions().iter().eq(simulation.bodies().positions().iter()));
    seat.assert_equals_export();
}

#[test]
fn maps_captions_and_trails_equal_their_exports() {
    let looks = [
        ("plummer", &["count=2000", "look.quantity=density", "look.colour_bar=true"][..]),
        (
            "plummer",
            &[
                "count=2000",
                "look.colour=speed",
                "look.clock=true",
                "camera.projection=perspective",
            ],
        ),
        ("solar-system", &["camera.follow=Sun", "look.scale_bar=true", "look.glow=force"]),
    ];
    for (scene, settings) in looks {
        let mut seat = Seat::open(scene, settings);
        for _ in 0..3 {
            let before = seat.time();
            eventually(|| {
                seat.send(key(Key::Period));
                (seat.time() > before).then_some(())
            });
        }
        seat.send([Key::ArrowLeft, Key::PageUp, Key::Minus].map(key).concat());
        seat.assert_equals_export();
    }
}

#[test]
fn keyframes_make_a_path_that_passes_through_each() {
    let run = run_of(13);
    let mut seat = Seat::open(run.path(), &[&VIEW[..], &["look.trail=0"]].concat());
    seat.send([Key::K, Key::Period, Key::Period, Key::ArrowUp, Key::PageUp].map(key).concat());
    seat.send(Vec::new());
    seat.until(|seat| {
        seat.is_refined() && seat.picture().is_lit(400, 300) && !seat.picture().is_lit(500, 300)
    });
    seat.send(key(Key::K));
    seat.send(key(Key::V));
    let path = seat.folder.path().join("view-0001.toml");
    let view: toml::Table = fs::read_to_string(&path).unwrap().parse().unwrap();
    assert_eq!(view["camera"]["keyframes"].as_array().unwrap().len(), 2);

    let settings = orrery_viz::sources::view_settings("run", path).unwrap();
    let wanted = seat.viewer.stage().rig.camera;
    drop(seat);
    let mut again = Seat::open(run.path(), &Vec::from_iter(settings.iter().map(String::as_str)));
    let camera = again.viewer.stage().rig.camera;
    assert!(
        camera.rotation().angle_to(&wanted.rotation()) < 1e-7 && (camera.width - 6.4).abs() < 1e-9
    );
    again.send(key(Key::R));
    again.until(|seat| (seat.viewer.stage().rig.camera.width - 8.0).abs() < 1e-9);
}

#[test]
fn a_large_crowd_is_equally_bright_at_any_share_and_outlasts_its_context() {
    // Under this curve and exposure the light can be read back from the picture.
    let look =
        ["look.white=4", "look.stretch=1", "look.tone=exponential", "look.glow=0", "look.stars=0"];
    let mut seat = Seat::open(
        "plummer",
        &[&look[..], &["count=300000", "time.end=0", "camera.width=8"]].concat(),
    );
    let light = |seat: &Seat| {
        let linear = |level: u8| ((f64::from(level) / 255.0 + 0.055) / 1.055).powf(2.4);
        let (picture, middle) =
            (seat.picture(), (300..500).flat_map(|x| (200..400).map(move |y| (x, y))));
        middle.map(|(x, y)| -(1.0 - linear(picture.at(x, y)[1])).ln()).sum::<f64>()
    };
    let mut shares = vec![(seat.viewer.status().work.selected, light(&seat))];
    seat.send(key(Key::Tab));
    eventually(|| {
        seat.send(Vec::new());
        shares.push((seat.viewer.status().work.selected, light(&seat)));
        seat.is_refined().then_some(())
    });
    let (all, whole) = shares[shares.len() - 1];
    assert!(all == 300_000 && shares[0].0 < 20_000);
    assert!(shares.iter().all(|(_, light)| (light / whole - 1.0).abs() < 0.03), "{shares:?}");

    seat.until(|seat| seat.words.is_empty());
    let before = seat.picture();
    seat.graphics = None;
    seat.viewer.forget_graphics();
    seat.graphics = Some(Graphics::new());
    // The first frame has only some of the bodies, and the picture waits for the rest.
    seat.send(key(Key::P));
    assert!(seat.viewer.status().work.selected < all);
    seat.until(Seat::is_refined);
    assert!(Picture::open(&seat.folder.path().join("picture-0001.png")) == before);
    seat.send(key(Key::Tab));
    seat.assert_equals_export();
}

#[test]
fn an_uploaded_galaxy_equals_its_export_from_above_and_from_the_side() {
    for angle in ["camera.inclination=20", "camera.inclination=85"] {
        let settings = ["count=200000", "time.end=0", "camera.projection=perspective", angle];
        let mut seat = Seat::open("milky-way", &settings);
        seat.assert_equals_export();
        assert!(seat.viewer.status().work.bytes > 0);
    }
}

#[test]
fn bodies_stand_beside_the_panel() {
    let seat = Seat::open("hernquist", &["count=500", "time.end=0", "camera={}"]);
    let middle = seat.viewer.stage().rig.camera.project(Default::default()).unwrap();
    assert!((middle.x + 0.125).abs() < 0.05, "{middle}");
}

#[test]
fn a_sample_of_a_million_is_shown_first_and_can_be_steered() {
    let mut seat = Seat::open("plummer", &["count=1e6", "time.end=0"]);
    let work = seat.viewer.status().work;
    assert!(work.is_partial && work.simulated == 1_000_000 && work.available < 100_000);
    seat.send([Key::PageUp, Key::Equals].map(key).concat());
    seat.until(|seat| seat.viewer.status().work.available == 1_000_000);
    seat.until(|seat| !seat.viewer.stage().rig.is_moving());
    let stage = seat.viewer.stage();
    assert!((stage.rig.camera.width - 8.0).abs() < 1e-9 && stage.grade.exposure == 2.0);
}

#[test]
fn a_scene_with_no_end_plays_for_ten_turns_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "units = 'solar'\nbodies = [{ mass = 1 }, { mass = 1e-9, orbit = { a = 4 } }]";
    fs::write(folder.path().join("pair.toml"), scene).unwrap();
    let mut seat = Seat::open(folder.path().join("pair.toml"), &[]);
    assert!((seat.viewer.stage().clock.span.end() - 80.0).abs() < 0.1);
    seat.send(key(Key::Space));
    seat.until(|seat| {
        seat.time() > 0.0 && seat.words.iter().any(|it| it.0.contains("no `time.end`"))
    });
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_file_or_a_chosen_scene_opens_and_a_bad_one_loses_nothing() {
    let run = run_of(1);
    let mut seat = Seat::open("figure-eight", &[]);
    let bad = run.path().join("bad.csv");
    fs::write(&bad, "mass,x,y,z,vx,vy,vz\n1,2,oops,0,0,0,0\n").unwrap();
    let dropping =
        |path| RawInput { dropped_files: vec![Arc::new(Dropped(path))], ..frame_with(Vec::new()) };
    seat.take(dropping(bad));
    seat.until(|seat| seat.words.iter().any(|(text, _)| text.contains("oops")));
    assert_eq!(seat.viewer.status().work.selected, 3);
    seat.take(dropping(run.path().join("snapshot_0000.hdf5")));
    seat.until(|seat| seat.viewer.status().work.selected == 2);
    seat.press("snapshot_0000.hdf5");
    seat.press("pythagorean");
    seat.until(|seat| seat.viewer.status().work.selected == 3 && seat.time() > 0.0);
}
