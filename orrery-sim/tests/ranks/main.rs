//! Gravity, scenes and runs that several ranks share: as threads, and under `mpirun`.

#[path = "../physics/distributions.rs"]
mod distributions;
mod gravity;
#[cfg(all(unix, feature = "cli"))]
mod launched;
#[expect(dead_code, reason = "the tests of one rank use the rest")]
#[path = "../physics/reference.rs"]
mod reference;
#[cfg(feature = "hdf5")]
mod runs;
mod scenes;
#[cfg(all(unix, feature = "cli"))]
#[allow(dead_code, reason = "the tests of one rank use the rest")]
#[path = "../run/shell.rs"]
mod shell;
#[cfg(feature = "hdf5")]
#[expect(dead_code, reason = "the tests of one rank use the rest")]
#[path = "../run/support.rs"]
mod support;

use orrery_sim::{
    Bodies, Vec3Span, Vector3,
    ranks::{Failure, Ranks},
};

/// This rank's slice of the `bodies`.
fn slice_of(bodies: &Bodies, ranks: &Ranks) -> Bodies {
    bodies.select(&Vec::from_iter(ranks.slice(bodies.len())))
}

/// The message of the one rank that says why a `job` on `count` of them has failed.
fn refusal<T, E: ToString>(count: usize, job: impl Fn(&Ranks) -> Result<T, E> + Sync) -> String {
    let messages = Ranks::on_threads(count, |ranks| match ranks.together(|| job(ranks)) {
        Ok(_) => panic!("{ranks:?} has not failed"),
        Err(Failure::Here(error)) => Some(error.to_string()),
        Err(Failure::Elsewhere) => None,
    });
    let [message] = Vec::from_iter(messages.into_iter().flatten()).try_into().unwrap();
    message
}

/// The distances between two lists' vectors, in rising order, over the mean size of the first's.
fn misses(expected: Vec3Span<'_>, found: Vec3Span<'_>) -> Vec<f64> {
    assert_eq!(expected.len(), found.len());
    let size = expected.iter().map(|it| it.norm()).sum::<f64>() / expected.len() as f64;
    let miss =
        |(a, b): (Vector3<f64>, Vector3<f64>)| if a == b { 0.0 } else { (b - a).norm() / size };
    let mut misses = Vec::from_iter(expected.iter().zip(found.iter()).map(miss));
    misses.sort_by(f64::total_cmp);
    misses
}

/// Asserts that two lists have the same bodies in the same order, wherever those are.
#[track_caller]
fn assert_same_labels(expected: &Bodies, found: &Bodies, case: &str) {
    assert!(expected.ids() == found.ids(), "{case}: ids");
    assert!(expected.species() == found.species() && expected.groups() == found.groups(), "{case}");
    assert!(expected.softenings() == found.softenings(), "{case}: softenings");
    // Missing numbers are NaN, which only their text makes equal.
    assert!(format!("{:?}", expected.columns()) == format!("{:?}", found.columns()), "{case}");
    let mut masses = expected.masses().iter().zip(found.masses());
    assert!(masses.all(|(a, b)| (a - b).abs() <= 1e-12 * a), "{case}: masses");
}

#[test]
fn an_error_on_any_ranks_ends_all_and_the_first_of_them_says_why() {
    for failing in [&[0][..], &[2], &[1, 2]] {
        let message = refusal(3, |ranks| {
            for round in 0..3 {
                if round == 1 && failing.contains(&ranks.rank()) {
                    return Err(format!("{ranks:?}"));
                }
                assert_eq!(ranks.gather(ranks.rank()), [0, 1, 2]);
            }
            Ok(())
        });
        assert_eq!(message, format!("rank {} of 3", failing[0]));
    }
}

#[test]
#[should_panic]
fn a_panic_on_one_rank_leaves_none_waiting() {
    Ranks::on_threads(3, |ranks| {
        let job = || Ok::<_, ()>(ranks.gather([0, 1][ranks.rank()]));
        ranks.together(job).is_ok()
    });
}
