//! How the cost of one force evaluation depends on each thing that it can depend on.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use orrery_sim::{
    Bodies, Field, Targets, Units,
    gravity::{Device, Gravity, GravitySettings, InstructionSet, Method},
    models::Hernquist,
};

fn sphere(count: usize, softening: f64) -> Bodies {
    let model = Hernquist::new(1.0, 1.0, count).softening(softening);
    model.sample(&Units::NBODY, 1).expect("the model is valid")
}

fn solver(method: Method, tolerance: f64) -> Gravity {
    let settings = GravitySettings {
        method,
        device: Device::Cpu,
        ..GravitySettings::with_tolerance(tolerance)
    };
    Gravity::new(&Units::NBODY, settings).expect("the settings are valid")
}

struct Bench(Criterion);

impl Bench {
    /// Times the solver on `threads` threads, or on all if that is 0.
    fn time(
        &mut self,
        name: [&str; 2],
        threads: usize,
        mut gravity: Gravity,
        bodies: &Bodies,
        targets: Targets<'_>,
    ) {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
        let mut field = Field::default();
        let mut group = self.0.benchmark_group(name[0]);
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(targets.count(bodies) as u64));
        group.bench_function(name[1], |bencher| {
            bencher.iter(|| pool.install(|| gravity.evaluate(bodies, targets, &mut field)));
        });
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let mut bench = Bench(criterion.measurement_time(Duration::from_secs(1)).configure_from_args());
    let usual = || solver(Method::Auto, 1e-2);
    let million = sphere(1_000_000, 0.0);

    for count in [1000, 2000, 4000, 8000] {
        for method in [Method::Auto, Method::Direct, Method::Fmm] {
            let (name, bodies) = (format!("{count}/{method:?}"), sphere(count, 0.0));
            bench.time(["method", &name], 0, solver(method, 1e-2), &bodies, Targets::All);
        }
    }
    for count in [100_000, 1_000_000, 10_000_000] {
        bench.time(["bodies", &count.to_string()], 0, usual(), &sphere(count, 0.0), Targets::All);
    }
    for tolerance in [1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8] {
        let (name, bodies) = (format!("{tolerance:e}"), sphere(100_000, 0.0));
        bench.time(["tolerance", &name], 0, solver(Method::Auto, tolerance), &bodies, Targets::All);
    }
    for softening in [0.0, 0.01, 0.2] {
        let bodies = sphere(1_000_000, softening);
        bench.time(["softening", &softening.to_string()], 0, usual(), &bodies, Targets::All);
    }
    for stride in [2, 10, 100, 1000, 100_000] {
        let active: Vec<u32> = (0..million.len() as u32).step_by(stride).collect();
        bench.time(
            ["active", &active.len().to_string()],
            0,
            usual(),
            &million,
            Targets::Bodies(&active),
        );
    }
    let mut outward: Vec<u32> = (0..million.len() as u32).collect();
    outward.sort_by_cached_key(|&i| million.positions().at(i as usize).norm().to_bits());
    for count in [500_000, 100_000, 10_000, 1000] {
        let mut active = outward[..count].to_vec();
        active.sort_unstable();
        bench.time(
            ["innermost", &count.to_string()],
            0,
            usual(),
            &million,
            Targets::Bodies(&active),
        );
    }
    for set in InstructionSet::available() {
        bench.time(
            ["instructions", set.name()],
            0,
            usual().with_instruction_set(set),
            &million,
            Targets::All,
        );
    }
    for threads in [1, rayon::current_num_threads()] {
        bench.time(["threads", &threads.to_string()], threads, usual(), &million, Targets::All);
    }
    bench.0.final_summary();
}
