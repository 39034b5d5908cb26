//! The direct sum beside the `particular` crate's, on one thread.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use orrery_sim::{
    Field, Targets, Units,
    gravity::{Gravity, GravitySettings, Method},
    models::Plummer,
};
use particular::{
    compute_method::{
        math::{DVec3, Vec3},
        sequential::BruteForceSIMD,
    },
    prelude::{ComputeMethod, PointMass},
};

fn main() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("no pool yet");
    let criterion = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    for count in [1000, 8192] {
        let model = Plummer::henon(count).softening(0.0);
        let bodies = model.sample(&Units::NBODY, 1).expect("the model is valid");
        let mut group = criterion.benchmark_group(format!("pairs/{count}"));
        group.throughput(Throughput::Elements((count * (count - 1)) as u64));

        for (name, tolerance) in
            [("orrery rough f32", 1e-2), ("orrery f32", 1e-3), ("orrery f64", 0.0)]
        {
            let settings = GravitySettings {
                method: Method::Direct,
                ..GravitySettings::with_tolerance(tolerance)
            };
            let mut gravity =
                Gravity::new(&Units::NBODY, settings).expect("the settings are valid");
            let mut field = Field::default();
            group.bench_function(name, |b| {
                b.iter(|| gravity.evaluate(&bodies, Targets::All, &mut field))
            });
        }
        let double: Vec<_> = bodies
            .iter()
            .map(|b| PointMass::new(DVec3::new(b.position.x, b.position.y, b.position.z), b.mass))
            .collect();
        let narrow = |p: DVec3| Vec3::new(p.x as f32, p.y as f32, p.z as f32);
        let single: Vec<_> =
            double.iter().map(|b| PointMass::new(narrow(b.position), b.mass as f32)).collect();
        group.bench_function("particular f32x8", |b| {
            b.iter(|| BruteForceSIMD::<8>.compute(&single[..]))
        });
        group.bench_function("particular f64x4", |b| {
            b.iter(|| BruteForceSIMD::<4>.compute(&double[..]))
        });
    }
    criterion.final_summary();
}
