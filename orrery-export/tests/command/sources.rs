//! Runs that are not as Orrery left them.

use std::fs;

use crate::{Desk, VIEW, report};

fn last_picture(desk: &Desk, source: &str) -> crate::Picture {
    report(&mut desk.command(&format!("{source} --out a.png --set look.trail=0 {VIEW}")));
    desk.png("a.png")
}

#[test]
fn a_damaged_snapshot_is_named_and_passed_over() {
    let desk = Desk::new();
    let whole = last_picture(&desk, "run");
    for name in ["run/snapshot_0000.hdf5", "run/snapshot_0005.hdf5"] {
        let bytes = fs::read(desk.path(name)).unwrap();
        fs::write(desk.path(name), &bytes[..bytes.len() / 2]).unwrap();
    }
    assert!(last_picture(&desk, "run") == whole);
    let output = desk.command("run --out a.gif --size 32x32 --duration 0.3").output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && notes.contains("snapshot_0005.hdf5"), "{notes}");
}

#[test]
fn a_series_that_is_numbered_as_by_gadget_is_a_run() {
    let desk = Desk::new();
    fs::create_dir(desk.path("output")).unwrap();
    for number in 0..=3 {
        let own = desk.path(&format!("run/snapshot_{number:04}.hdf5"));
        fs::copy(own, desk.path(&format!("output/snap_{:03}.hdf5", number + 8))).unwrap();
        fs::write(desk.path(&format!("output/fof_tab_{:03}.hdf5", number + 8)), "").unwrap();
    }
    assert!(last_picture(&desk, "output") == last_picture(&desk, "run --time 0.25"));
}
