//! Films. MP4 comes from ffmpeg where it is installed and from the built-in encoder.

use std::{fs, ops::ControlFlow, process::Command};

use openh264::{decoder::Decoder, formats::YUVSource};
use orrery_export::{ExportError, Options, Size, Source, export};

use crate::{Desk, Picture, VIEW, report};

fn find(bytes: &[u8], name: &[u8]) -> usize {
    bytes.windows(name.len()).position(|window| window == name).unwrap()
}

/// Decodes a film whose samples are all in one `mdat` box, by the equations of ITU-R BT.709.
fn decode(mp4: &[u8]) -> Vec<Picture> {
    let mut stream = Vec::new();
    let mut take = |bytes: &mut &[u8], prefix: usize| {
        let length =
            bytes[..prefix].iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
        stream.push([&[0, 0, 0, 1], &bytes[prefix..][..length]].concat());
        *bytes = &bytes[prefix + length..];
    };
    let mut parameters = &mp4[find(mp4, b"avcC") + 10..];
    take(&mut parameters, 2);
    take(&mut &parameters[1..], 2);
    let mut samples = &mp4[find(mp4, b"mdat") + 4..];
    while !samples.is_empty() {
        take(&mut samples, 4);
    }
    let config = openh264::decoder::DecoderConfig::new()
        .flush_after_decode(openh264::decoder::Flush::NoFlush);
    let mut decoder =
        Decoder::with_api_config(openh264::OpenH264API::from_source(), config).unwrap();
    let mut frames: Vec<_> =
        stream.iter().filter_map(|unit| decoder.decode(unit).unwrap().map(to_rgb)).collect();
    frames.extend(decoder.flush_remaining().unwrap().into_iter().map(to_rgb));
    frames
}

fn to_rgb(frame: impl YUVSource) -> Picture {
    let ((width, height), (luma_stride, stride, _)) = (frame.dimensions(), frame.strides());
    let pixel = |(x, y): (usize, usize)| {
        let luma = 1.1644 * (f32::from(frame.y()[y * luma_stride + x]) - 16.0);
        let [cb, cr] =
            [frame.u(), frame.v()].map(|plane| f32::from(plane[y / 2 * stride + x / 2]) - 128.0);
        [luma + 1.7927 * cr, luma - 0.2132 * cb - 0.5329 * cr, luma + 2.1124 * cb]
            .map(|level| level.round() as u8)
    };
    Picture {
        width,
        rgb: (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).flat_map(pixel).collect(),
    }
}

/// The command as it is, and with no ffmpeg to be found.
fn both_encoders(desk: &Desk, arguments: &str) -> [Command; 2] {
    let mut bare = desk.command(arguments);
    bare.env("PATH", desk.path("run"));
    [desk.command(arguments), bare]
}

#[test]
fn a_film_follows_the_orbit_and_plays_as_it_loads() {
    let desk = Desk::new();
    // Named like an option, a protocol and a pattern at once.
    let arguments = format!("run --out=-y:é%03d.mp4 --duration 0.83 {VIEW}");
    for (index, mut command) in both_encoders(&desk, &arguments).into_iter().enumerate() {
        let report = report(&mut command);
        assert_eq!(report["frames"], 25);
        assert!(index == 0 || report["encoder"] == "openh264");
        assert_eq!(desk.names(), ["-y:é%03d.mp4", "run"]);
        let mp4 = fs::read(desk.path("-y:é%03d.mp4")).unwrap();
        assert!(find(&mp4, b"moov") < find(&mp4, b"mdat"));
        if report["encoder"] == "ffmpeg" {
            // Primaries, transfer and matrix are all code 1, BT.709, and the range is limited.
            find(&mp4, b"colrnclx\0\x01\0\x01\0\x01\0");
        }
        let frames = decode(&mp4);
        assert_eq!(frames.len(), 25);
        for (number, frame) in frames.iter().enumerate() {
            let (sin, cos) = (number as f64 * 15.0).to_radians().sin_cos();
            let [x, y] = [80.0 + 40.0 * cos, 60.0 - 40.0 * sin].map(|place| place as usize);
            assert!(frame.is_lit(x, y) && !frame.is_lit(160 - x, 120 - y), "frame {number}");
        }
    }
}

#[test]
fn a_film_along_a_path_runs_from_its_first_keyframe_to_its_last() {
    let desk = Desk::new();
    let path = "[camera]\nkeyframes = [{ time = 0.25, roll = 0 }, { time = 0.5, roll = 0 }]";
    fs::write(desk.path("path.toml"), path).unwrap();
    report(&mut desk.command(&format!("run --out %d.png --duration 0.1 --view path.toml {VIEW}")));
    assert!(desk.png("0.png").is_lit(80, 20) && desk.png("2.png").is_lit(40, 60));

    let filmed = |settings: &[&str]| Source::open("solar-system", settings).unwrap().filmed();
    let path = "camera.keyframes=[{time=-30},{time=-10}]";
    assert_eq!(filmed(&["time.end=-20", path]), -10.0..=-20.0);
    assert_eq!(filmed(&["time.end=20", path]), 0.0..=20.0, "the path lies outside the scene");
    assert_eq!(filmed(&["time.end=5e4"]), 0.0..=5e4, "the scene's own keyframes only steer");
}

#[test]
fn a_film_has_the_colours_of_its_frames() {
    let desk = Desk::new();
    // Smooth light that fills the frame.
    let view = format!("{VIEW} --set look.stars=0");
    report(&mut desk.command(&format!("run --out %d.png --duration 0.1 {view}")));
    let still = desk.png("0.png");
    for mut command in both_encoders(&desk, &format!("run --out a.mp4 --duration 0.1 {view}")) {
        report(&mut command);
        let frame = &decode(&fs::read(desk.path("a.mp4")).unwrap())[0];
        for channel in 0..3 {
            let pairs = frame.rgb.iter().zip(&still.rgb).skip(channel).step_by(3);
            let errors: Vec<f64> = pairs
                .filter(|(_, b)| **b > 30)
                .map(|(a, b)| f64::from(*a) - f64::from(*b))
                .collect();
            let bias = errors.iter().sum::<f64>() / errors.len() as f64;
            assert!(errors.len() > 3000 && bias.abs() < 0.7, "channel {channel} is off by {bias}");
        }
    }
}

#[test]
fn by_default_a_film_lasts_ten_seconds() {
    let desk = Desk::new();
    assert_eq!(report(&mut desk.command("run --out a.mp4 --size 32x18"))["frames"], 301);
}

#[test]
fn a_film_that_is_stopped_leaves_the_old_one() {
    let desk = Desk::new();
    fs::write(desk.path("a.mp4"), "old").unwrap();
    for out in ["a.mp4", "a.gif", "%d.png"] {
        let source = Source::open(desk.path("run"), &[]).unwrap();
        let options = Options { size: Size::new(64, 64), ..Options::default() };
        let result = export(source, desk.path(out), &options, |progress| match progress.done {
            ..20 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        });
        assert!(matches!(result, Err(ExportError::Stopped)));
    }
    assert_eq!(desk.names(), ["a.mp4", "run"]);
    assert_eq!(fs::read(desk.path("a.mp4")).unwrap(), b"old");
}

#[test]
fn a_film_of_distant_snapshots_steps_between_them_and_says_so() {
    let desk = Desk::new();
    for number in (1..12).filter(|&number| number != 6) {
        fs::remove_file(desk.path(&format!("run/snapshot_{number:04}.hdf5"))).unwrap();
    }
    let output = desk.command(&format!("run --out a.mp4 --duration 0.2 {VIEW}")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("smaller `output.every`"));
    let frames = decode(&fs::read(desk.path("a.mp4")).unwrap());
    let sides = frames.iter().map(|frame| [frame.is_lit(40, 60), frame.is_lit(120, 60)]);
    let (left, right) = ([true, false], [false, true]);
    assert_eq!(Vec::from_iter(sides), [right, right, left, left, right, right]);
}

#[test]
fn a_gif_follows_the_orbit_on_a_black_sky_and_loops() {
    let desk = Desk::new();
    assert_eq!(
        report(&mut desk.command(&format!("run --out a.gif --duration 0.2 {VIEW}")))["frames"],
        5
    );
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(fs::File::open(desk.path("a.gif")).unwrap()).unwrap();
    for (x, y) in [(120, 60), (80, 20), (40, 60), (80, 100), (120, 60)] {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        let rgb = frame.buffer.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
        let picture = Picture { width: 160, rgb };
        assert!(frame.delay == 4 && picture.is_lit(x, y) && picture.at(2, 2) == [0; 3]);
    }
    assert!(
        decoder.read_next_frame().unwrap().is_none() && decoder.repeat() == gif::Repeat::Infinite
    );
}

#[test]
fn numbered_frames_go_into_a_new_folder_and_leftovers_are_named() {
    let desk = Desk::new();
    report(&mut desk.command(&format!("run --out new/f%03d.png --duration 0.17 {VIEW}")));
    assert_eq!(fs::read_dir(desk.path("new")).unwrap().count(), 5);
    assert!(desk.png("new/f001.png").is_lit(80, 20) && desk.png("new/f002.png").is_lit(40, 60));
    let shorter = desk.command(&format!("run --out new/f%03d.png --duration 0.1 {VIEW}")).output();
    assert!(
        String::from_utf8_lossy(&shorter.unwrap().stderr).contains("f003.png and any after it")
    );
    assert_eq!(desk.names(), ["new", "run"]);
}

#[test]
fn a_film_of_a_scene_stores_nothing_else() {
    let desk = Desk::new();
    let arguments = "figure-eight --out a.mp4 --duration 0.23 --size 270x120 --set look.trail=0";
    report(&mut desk.command(arguments));
    assert_eq!(desk.names(), ["a.mp4", "run"]);
    // Every sixth of the period, one body is in the middle and the others are at the ends of a diagonal.
    let frames = decode(&fs::read(desk.path("a.mp4")).unwrap());
    assert_eq!(frames.len(), 7);
    for (number, frame) in frames.iter().enumerate() {
        let y = if number % 2 == 0 { 84 } else { 35 };
        assert!(
            frame.is_lit(135, 60) && frame.is_lit(232, y) && !frame.is_lit(232, 119 - y),
            "{number}"
        );
    }
}

#[test]
fn a_long_simulation_can_be_stopped() {
    let desk = Desk::new();
    let source = Source::open("kozai", &["time.end=1e12"]).unwrap();
    let options = Options { time: Some(1e12.into()), ..Options::default() };
    let result = export(source, desk.path("a.png"), &options, |_| ControlFlow::Break(()));
    assert!(matches!(result, Err(ExportError::Stopped)));
    assert_eq!(desk.names(), ["run"]);
}
