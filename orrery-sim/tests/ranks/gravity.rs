//! The tolerance among ranks, against the plain sum.

use orrery_sim::{
    Bodies, Field, Settings, Simulation, Species, Targets, Units, Vec3Array,
    gravity::{Device, Gravity, GravitySettings, Kernel, Method},
    ranks::Ranks,
};

use crate::{
    distributions::{ALL, active_sets, disc_in_halo, hernquist, plummer},
    reference::{Errors, exact, exact_at},
    refusal, slice_of,
};

fn multipoles(tolerance: f64, kernel: Kernel) -> GravitySettings {
    GravitySettings { method: Method::Fmm, kernel, ..GravitySettings::with_tolerance(tolerance) }
}

fn joined(fields: &[Field]) -> Field {
    let accelerations = Vec::from_iter(fields.iter().map(|field| field.accelerations.span()));
    let potentials = fields.iter().flat_map(|field| field.potentials.clone()).collect();
    Field { accelerations: Vec3Array::concat(&accelerations), potentials }
}

fn field_among(count: usize, bodies: &Bodies, settings: GravitySettings) -> Field {
    joined(&Ranks::on_threads(count, |ranks| {
        let mut gravity = Gravity::among(&Units::NBODY, settings, ranks).unwrap();
        gravity.field_of_slice(&slice_of(bodies, ranks)).unwrap()
    }))
}

#[test]
fn the_tolerance_holds_for_every_distribution_on_any_number_of_ranks() {
    for (name, distribution) in ALL {
        let bodies = distribution(12_000);
        let exact = exact(&bodies, Kernel::Spline, 600);
        for (count, tolerance) in [(2, 1e-2), (3, 1e-3), (4, 1e-6), (16, 1e-2)] {
            let field = field_among(count, &bodies, multipoles(tolerance, Kernel::Spline));
            let errors = Errors::of(&field, &exact);
            println!("{name} on {count}: {:.2} of the tolerance", errors.p99 / tolerance);
            errors.assert_within(tolerance, &format!("{name} on {count}"));
        }
    }
}

#[test]
fn it_holds_within_wide_and_mixed_softenings() {
    let mut bodies = disc_in_halo(30_000);
    for (kernel, [halo, disc]) in
        [(Kernel::Spline, [2.0, 0.7]), (Kernel::Spline, [0.05, 0.0]), (Kernel::Plummer, [0.5, 0.2])]
    {
        bodies.softenings_mut()[..15_000].fill(halo);
        bodies.softenings_mut()[15_000..].fill(disc);
        let exact = exact(&bodies, kernel, 500);
        for (count, tolerance) in [(3, 1e-2), (8, 1e-2), (2, 1e-3)] {
            let field = field_among(count, &bodies, multipoles(tolerance, kernel));
            Errors::of(&field, &exact).assert_within(tolerance, &format!("{halo} on {count}"));
        }
    }
}

#[test]
fn it_holds_for_active_bodies_however_the_ranks_share_them() {
    let mingled = hernquist(20_000);
    let mut order = Vec::from_iter(0..mingled.len());
    order.sort_by(|&a, &b| mingled.at(a).position.x.total_cmp(&mingled.at(b).position.x));
    for (layout, bodies) in [("slabs", mingled.select(&order)), ("mingled", mingled)] {
        // So few span the other ranks' bodies, and are left out of the outlines.
        let few = ("few", vec![3, 5000, 6999, 7500, 13_000, 19_000]);
        for (name, mut active) in active_sets(&bodies, 600).into_iter().chain([few]) {
            active.sort_unstable();
            let fields = Ranks::on_threads(4, |ranks| {
                // The last rank has no bodies.
                let slice =
                    (7000 * ranks.rank()).min(20_000)..(7000 * (ranks.rank() + 1)).min(20_000);
                let own = active.iter().filter(|&&body| slice.contains(&(body as usize)));
                let own = Vec::from_iter(own.map(|body| body - slice.start as u32));
                let (share, mut field) = (bodies.select(&Vec::from_iter(slice)), Field::default());
                let gravity =
                    Gravity::among(&Units::NBODY, multipoles(1e-2, Kernel::Spline), ranks);
                gravity.unwrap().evaluate(&share, Targets::Bodies(&own), &mut field).unwrap();
                field
            });
            let exact = exact_at(&bodies, Kernel::Spline, &active);
            Errors::in_order(&joined(&fields), &exact)
                .assert_within(1e-2, &format!("{layout} {name}"));
        }
    }
}

#[test]
fn huddled_targets_meet_the_tolerance_with_no_tree_of_the_far_bodies() {
    for (mut bodies, softening) in [(hernquist(60_000), 1e-3), (disc_in_halo(60_000), 0.05)] {
        bodies.softenings_mut().fill(softening);
        let [spread, huddled @ ..] = active_sets(&bodies, 400).map(|(name, mut active)| {
            active.sort_unstable();
            // Each rank's bodies lie everywhere, so a whole tree's cuttings are large.
            let (fields, sent): (Vec<_>, Vec<_>) = Ranks::on_threads(3, |ranks| {
                let slice = ranks.slice(bodies.len());
                let own = active.iter().filter(|&&body| slice.contains(&(body as usize)));
                let own = Vec::from_iter(own.map(|body| body - slice.start as u32));
                let settings = multipoles(1e-2, Kernel::Spline);
                let mut gravity = Gravity::among(&Units::NBODY, settings, ranks).unwrap();
                let (share, mut field) = (slice_of(&bodies, ranks), Field::default());
                gravity.evaluate(&share, Targets::Bodies(&own), &mut field).unwrap();
                (field, ranks.bytes_sent())
            })
            .into_iter()
            .unzip();
            let exact = exact_at(&bodies, Kernel::Spline, &active);
            Errors::in_order(&joined(&fields), &exact).assert_within(1e-2, name);
            sent.iter().sum::<u64>()
        });
        assert!(huddled[0] < spread / 2, "{huddled:?} bytes beside {spread}");
    }
}

#[test]
fn direct_sums_and_black_holes_are_exact_even_with_fewer_bodies_than_ranks() {
    for count in [2, 5, 3000] {
        let bodies = plummer(count);
        let field = field_among(3, &bodies, GravitySettings::with_tolerance(0.0));
        Errors::of(&field, &exact(&bodies, Kernel::Spline, 300)).assert_within(1e-12, "direct");
        let field = field_among(3, &bodies, multipoles(1e-2, Kernel::Spline));
        Errors::of(&field, &exact(&bodies, Kernel::Spline, 300)).assert_within(1e-2, "few");
    }
    let (mut bodies, holes) = (plummer(8000), [3, 4001, 7999]);
    holes.iter().for_each(|&hole| bodies.species_mut()[hole as usize] = Species::BlackHole);
    let field = field_among(3, &bodies, multipoles(1e-2, Kernel::Spline));
    Errors::of(&field, &exact_at(&bodies, Kernel::Spline, &holes)).assert_within(1e-12, "holes");
}

#[test]
fn ranks_send_only_a_part_of_their_trees_and_measure_the_error_together() {
    let mut bodies = hernquist(240_000);
    bodies.softenings_mut().fill(1e-3);
    let results = Ranks::on_threads(4, |ranks| {
        let (share, settings) = (slice_of(&bodies, ranks), Settings::default());
        let mut simulation = Simulation::among(share, Units::NBODY, settings, ranks).unwrap();
        let mut gravity = Gravity::among(&Units::NBODY, Default::default(), ranks).unwrap();
        let before = ranks.bytes_sent();
        gravity.field(simulation.bodies()).unwrap();
        (simulation.bodies().len(), ranks.bytes_sent() - before, simulation.diagnostics().unwrap())
    });
    let first = results[0].2;
    assert!(first.count == 240_000 && (1e-4..1e-2).contains(&first.force_error_p99), "{first:?}");
    for (count, bytes, row) in results {
        // A whole tree takes over 60 bytes a body. Even such small domains send three others under half.
        assert!(count < 66_000 && bytes < 3 * 30 * 60_000, "{count} bodies, {bytes} bytes");
        assert_eq!(row, first);
    }
}

#[test]
fn coincident_point_masses_and_graphics_cards_are_refused_by_name() {
    let mut bodies = plummer(4000);
    let place = bodies.at(7).position;
    bodies.positions_mut().set(3500, place);
    let field = |settings, ranks: &Ranks| {
        Gravity::among(&Units::NBODY, settings, ranks)?.field_of_slice(&slice_of(&bodies, ranks))
    };
    let message = refusal(3, |ranks| field(multipoles(1e-2, Kernel::Spline), ranks));
    assert!(message.contains("ids 8 and 3501 are at the same place"), "{message}");
    let on_card = GravitySettings { device: Device::Gpu, ..Default::default() };
    assert!(
        refusal(2, |ranks| field(on_card, ranks)).contains("under MPI gravity runs on the proc")
    );
}
