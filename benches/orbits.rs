//! The time of a step of the eight planets, through the library.

use criterion::{Criterion, Throughput, criterion_main};
use orrery_sim::{Simulation, scene::Scene};

/// In days.
const SPAN: f64 = 20_000.0;

fn planets(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("eight planets");
    for integrator in ["ias15", "wisdom-holman", "hermite", "yoshida4", "leapfrog"] {
        let scene = Scene::open("solar-system", &[&format!("time.integrator={integrator}")]);
        let setup = scene.and_then(Scene::build).expect("the scene is built in");
        let mut simulation = Simulation::new(setup.bodies, setup.units, setup.settings)
            .expect("every integrator takes planets");
        let mut advance = || {
            simulation.advance_to(simulation.time() + SPAN).expect("the planets are stable");
            simulation.steps()
        };
        group.throughput(Throughput::Elements(advance()));
        group.bench_function(integrator, |bencher| bencher.iter(&mut advance));
    }
}

fn benches() {
    planets(&mut Criterion::default().configure_from_args());
}

criterion_main!(benches);
