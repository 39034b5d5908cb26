//! Single pictures.

use std::{env, fs, ops::Range, path::Path};

use orrery_export::{Options, Size, Source, render};
use orrery_sim::scene::BuiltIn;
use orrery_viz::{
    Headless,
    sources::{Playback, Shot},
};

use crate::{Desk, VIEW, report};

#[test]
fn a_still_shows_the_time_that_is_asked_for() {
    let desk = Desk::new();
    for (time, (x, y)) in
        [("", (120, 60)), ("--time 0.25", (80, 20)), ("--time 228.28day", (52, 88))]
    {
        let report = report(&mut desk.command(&format!("run --out still.PNG {VIEW} {time}")));
        assert_eq!((&report["frames"], &report["points"]), (&1.into(), &2.into()));
        assert!(
            report["seconds_per_frame"].as_f64().unwrap() > 0.0 && report["renderer"].is_string()
        );
        let picture = desk.png("still.PNG");
        assert_eq!((picture.width, picture.rgb.len()), (160, 160 * 120 * 3));
        assert!(
            picture.is_lit(80, 60) && picture.is_lit(x, y) && !picture.is_lit(160 - x, 120 - y),
            "{time}"
        );
    }
}

#[test]
fn a_runs_scene_sets_the_camera_and_set_overrides_it() {
    let desk = Desk::new();
    let scene = "\u{feff}units = 'solar'\r\n[[bodies]]\r\nfile = 'gone.csv'\r\n[camera]\r\nwidth = '8 au'\r\ncentre = [0, 0, 0]\r\nroll = 90\r\n";
    fs::write(desk.path("run/scene.toml"), scene).unwrap();
    report(&mut desk.command("run --out a.png --size 161x121"));
    assert!(desk.png("a.png").is_lit(80, 80));
    report(&mut desk.command("run --out a.png --size 161x121 --set camera.width=4"));
    assert!(desk.png("a.png").is_lit(80, 100));
}

#[test]
fn a_scene_is_shown_at_its_start_and_the_same_on_any_number_of_threads() {
    let desk = Desk::new();
    let [one, three] = [1, 3].map(|threads| {
        let arguments =
            format!("plummer --set count=3000 --size 160x120 --out a.png --threads {threads}");
        assert_eq!(report(&mut desk.command(&arguments))["points"], 3000);
        desk.png("a.png")
    });
    assert!(one == three && one.is_lit(80, 60) && !one.is_lit(3, 3));
}

#[test]
#[ignore = "needs ORRERY_SNAPSHOTS"]
fn the_gadget_collision_shows_two_discs_with_warm_cores_that_are_not_clipped() {
    let (desk, folder) = (Desk::new(), env::var_os("ORRERY_SNAPSHOTS").unwrap());
    for name in ["galaxy_littleendian.dat", "gadget4_galaxy_001.hdf5"] {
        let mut command = desk.command("--out a.png --size 640x360");
        assert_eq!(report(command.arg(Path::new(&folder).join(name)))["points"], 20_000);
        let picture = desk.png("a.png");
        let brightness = |&[r, g, b]: &[u8; 3]| u32::from(r) + u32::from(g) + u32::from(b);
        for side in [0..280, 360..640] {
            let pixels =
                side.flat_map(|x| (170..190).map(move |y| (x, y))).map(|(x, y)| picture.at(x, y));
            let (warm, cool): (Vec<_>, Vec<_>) =
                pixels.filter(|pixel| brightness(pixel) > 150).partition(|[r, _, b]| r > b);
            let mean = |pixels: &[[u8; 3]]| {
                pixels.iter().map(brightness).sum::<u32>() / pixels.len() as u32
            };
            assert!(
                warm.len() > 100 && cool.len() > 100 && mean(&warm) > mean(&cool) + 150,
                "{name}"
            );
        }
        assert!(brightness(&picture.at(320, 5)) < 5);
        assert!(!picture.rgb.as_chunks().0.contains(&[255; 3]));
    }
}

#[test]
fn a_scene_is_simulated_to_the_time_of_a_still() {
    let desk = Desk::new();
    // Burrau's lightest body is at (0.7785, 0.1414) at time 10 (Szebehely and Peters 1967).
    let view = "--set camera.centre=[0.7785,0.1414,0] --set camera.width=0.2 --set look.trail=0";
    report(&mut desk.command(&format!("pythagorean --time 10 --out a.png --size 161x121 {view}")));
    assert!(desk.png("a.png").is_lit(80, 60));
    assert_eq!(desk.names(), ["a.png", "run"]);
}

#[test]
fn sixteen_bits_hold_the_same_picture_more_finely() {
    let desk = Desk::new();
    let [coarse, fine] = [8, 16].map(|bits| {
        report(&mut desk.command(&format!(
            "plummer --set count=3000 --size 160x120 --out a.png --bits {bits}"
        )));
        desk.png("a.png").rgb
    });
    let fine = Vec::from_iter(fine.as_chunks().0.iter().map(|&bytes| u16::from_be_bytes(bytes)));
    assert_eq!(fine.len(), coarse.len());
    assert!(
        fine.iter().zip(coarse).all(|(&a, b)| (f32::from(a) / 257.0 - f32::from(b)).abs() <= 1.0)
    );
    assert!(fine.iter().collect::<std::collections::BTreeSet<_>>().len() > 5000);
}

#[test]
fn an_exr_of_light_is_linear_in_the_exposure() {
    let desk = Desk::new();
    let [once, thrice] = [1, 3].map(|exposure| {
        let arguments = format!(
            "plummer --set count=3000 --size 64x50 --out a.exr --set look.exposure={exposure}"
        );
        report(&mut desk.command(&arguments));
        crate::density::read_exr(&desk, "a.exr").1
    });
    assert!(
        once.as_flattened()
            .iter()
            .zip(thrice.as_flattened())
            .all(|(a, b)| (3.0 * a - b).abs() <= 1e-5 * b)
    );
    let [red, _, blue] = once[25 * 64 + 32];
    assert!(red > blue && blue > 0.0);
}

#[test]
fn a_poster_equals_the_picture_drawn_whole() {
    let (desk, size) = (Desk::new(), Size::new(4200, 600));
    // The sphere sits across the corner of four tiles.
    let settings =
        ["count=3000", "camera.width=40", "camera.centre=[-19,2,0]", "camera.inclination=0"];
    let mut command = desk.command(&format!("plummer --size {size} --out a.png"));
    report(command.args(settings.iter().flat_map(|setting| ["--set", setting])));

    let mut playback = Playback::new(Source::open("plummer", &settings).unwrap()).unwrap();
    let mut renderer = Headless::new().unwrap();
    let shot =
        Shot::plan(&mut playback, 0.0..=0.0, size, |a, b, c, d| renderer.measure(a, b, c, d));
    let frame = shot.unwrap().frame(playback.at(0.0).unwrap());
    let whole = renderer.draw(&frame.layers(), &frame.camera, &frame.settings, size).unwrap();
    let (poster, levels) = (desk.png("a.png"), whole.pixels().iter().flat_map(|pixel| &pixel[..3]));
    assert!(poster.at(4096, 512)[0] > 50 && poster.rgb.len() == 3 * size.area());
    assert!(levels.zip(&poster.rgb).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn captions_are_written_where_they_belong() {
    let desk = Desk::new();
    let lit =
        |settings: &str, columns: Range<usize>, rows: Range<usize>| {
            report(&mut desk.command(&format!(
                "run --out a.png --size 400x300 --set camera.width=12 {settings}"
            )));
            let picture = desk.png("a.png");
            rows.map(|y| columns.clone().filter(|&x| picture.is_lit(x, y)).count()).max().unwrap()
        };
    assert_eq!(lit("", 0..400, 0..50) + lit("", 0..400, 240..300), 0);
    assert!(lit("--set look.clock=true", 0..100, 0..50) > 10);
    // Two au of twelve.
    assert_eq!(lit("--set look.scale_bar=true", 0..200, 240..300), 67);
    assert!(lit("--set look.colour=speed --set look.colour_bar=true", 200..400, 240..300) > 100);
}

#[test]
fn a_view_replaces_the_sources_tables_and_set_overrides_it() {
    let desk = Desk::new();
    let view = "\u{feff}[camera]\r\nwidth = '8 au'\r\ncentre = [0, 0, 0]\r\nroll = 90\r\n";
    fs::write(desk.path("view.toml"), view).unwrap();
    report(
        &mut desk.command("run --out a.png --size 161x121 --view view.toml --set camera.width=4"),
    );
    assert!(desk.png("a.png").is_lit(80, 100));
}

#[test]
fn every_built_in_scene_has_a_look_that_works() {
    for scene in BuiltIn::ALL {
        assert!(scene.text.contains("\n[look]"), "{}", scene.name);
        let fewer = if scene.text.contains("count =") { &["count=2000"][..] } else { &[] };
        let options = Options { size: Size::new(160, 90), ..Options::default() };
        let image = render::<[u8; 4]>(Source::open(scene.name, fewer).unwrap(), &options).unwrap();
        assert!(
            image.pixels().iter().any(|pixel| pixel[..3].iter().any(|&level| level > 150)),
            "{}",
            scene.name
        );
    }
}
