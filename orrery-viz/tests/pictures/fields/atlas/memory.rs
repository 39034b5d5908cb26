use orrery_viz::{RenderError, Size, fields::Moment};

use super::{SQUARE, face_on, galaxy};
use crate::{
    fields::memory::{ALLOCATIONS_LEFT, CALLS, short_of_memory},
    plain, with_compute,
};

/// The tracers whose state is taken at once.
const CHUNK: u32 = 1 << 22;

#[test]
fn growth_takes_four_bytes_a_tracer_and_keeps_the_orbits_of_the_first() {
    let (sky, mut headless) = (galaxy(&[]), with_compute());
    let mut grown_to = |count| {
        let moment = Moment { count: Some(count), slots: 160, ..face_on(2.0) };
        let first = headless.probe(&sky.sample(&moment), &moment.camera, 0..2000, 0).unwrap();
        (Vec::from_iter(first.iter().map(|it| (it.state, it.position))), headless.usage())
    };
    let [(first, small), (same, large)] = [1_000_000, CHUNK + 4096].map(&mut grown_to);
    assert_eq!(first, same);
    assert_eq!((small.simulated, small.selected), (1_000_000, 625_000));
    assert_eq!(large.bytes - small.bytes, 4 * u64::from(CHUNK));
}

#[test]
fn an_export_of_every_identity_needs_no_memory_for_them() {
    let (sky, mut headless) = (galaxy(&["count=4294967295"]), with_compute());
    let mut probe = |moment: Moment, ids| {
        let tracers = headless.probe(&sky.sample(&moment), &moment.camera, ids, 0).unwrap();
        (Vec::from_iter(tracers.iter().map(|it| it.state)), headless.usage().bytes)
    };
    let (last, bytes) = probe(face_on(5.0), u32::MAX - 9..u32::MAX);
    assert!(last.len() == 9 && last.iter().all(|state| state & 1 == 1) && bytes < 1 << 28);
    let kept = probe(Moment { count: Some(4096), ..face_on(5.0) }, 0..99).0;
    assert_eq!(probe(face_on(5.0), 0..99).0, kept);
    assert_eq!(probe(Moment { count: Some(4096), ..face_on(5.0) }, 0..99).0, kept);
}

#[test]
fn shaders_come_before_memory_and_a_failed_allocation_leaves_the_old_ones_working() {
    let host = with_compute();
    let mut renderer = short_of_memory(&host, 2);
    let sky = galaxy(&["disc=1", "dust=1"]);
    let mut measure = |count, size| {
        let moment = Moment { count: Some(count), ..face_on(1.0) };
        renderer.measure(&sky.sample(&moment), &moment.camera, &plain(), size)
    };
    let first = measure(20_000, SQUARE).unwrap();
    let calls = CALLS.take();
    assert!(calls.contains("la") && !calls.contains("al"), "{calls}");

    assert_eq!(ALLOCATIONS_LEFT.get(), 0);
    for (count, size) in [(CHUNK + 1, SQUARE), (20_000, Size::new(300, 200))] {
        assert_eq!(measure(count, size).err(), Some(RenderError::OutOfMemory));
        assert_eq!(measure(20_000, SQUARE).unwrap(), first);
    }
}
