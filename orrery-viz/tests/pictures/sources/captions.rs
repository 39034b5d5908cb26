//! What is said over and about a picture.

use super::*;

#[test]
fn the_clock_of_a_comoving_file_shows_its_redshift() {
    let folder = tempfile::tempdir().unwrap();
    for (is_comoving, expected) in [(true, "z = 3.00"), (false, "244 Myr")] {
        let (path, mut header) = (folder.path().join("a.hdf5"), Header::new(0.25, Units::GALACTIC));
        header.cosmological = is_comoving;
        io::write(&path, &header, &disc(100)).unwrap();
        let frame = film(Source::open(&path, &["look.clock=true"]).unwrap())(0.25);
        assert_eq!(frame.captions.clock.as_deref(), Some(expected));
    }
}

#[test]
fn trails_start_anew_when_the_followed_body_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path(), (0..=4).map(f64::from), |time| {
        let drifting = |y| Body::new(1.0, [time, y, 0.0], [1.0, 0.0, 0.0]);
        Bodies::from_iter([0.0, 1.0, 50.0].map(drifting).into_iter().take(if time < 2.5 {
            3
        } else {
            2
        }))
    });
    let view = ["camera.follow=3", "camera.width=16", "camera.inclination=0"];
    let (mut playback, shot) = plan(Source::open(folder.path(), &view).unwrap());
    let image = light(&shot.frame(playback.at(4.0).unwrap()));
    // The trails run along x. One that began as seen from the lost body would come up from below.
    let lowest_row = image.pixels().iter().rev().take(SIZE.width as usize);
    assert!(lowest_row.map(|pixel| pixel.red).fold(0.0, f32::max) < 1e-2 * image.at(75, 40).red);
    assert!(playback.notices().iter().any(|notice| notice.contains("merges or escapes")));
}

#[test]
fn a_title_of_any_length_is_written_within_the_margins() {
    for (title, least) in [("M51", 50), (&*"A long title ".repeat(5), 135)] {
        let frame = frame(disc(100), &[&format!("look.title='{title}'")]);
        let mut right = 0;
        let lettering = orrery_viz::sources::Lettering::new(&frame.captions, SIZE);
        lettering.ink(0..SIZE.height, |[column, _], _, _| right = right.max(column));
        assert!((least..=140).contains(&right), "{right}");
    }
}
