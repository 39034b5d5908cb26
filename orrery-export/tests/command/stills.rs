//! PNG pictures.

use std::{env, fs, path::Path};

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
