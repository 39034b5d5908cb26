//! The time to make a disc galaxy, beside that of one evaluation of its forces.

use std::time::Instant;

use orrery_sim::{
    Units,
    gravity::{Device, Gravity, GravitySettings},
    scene::Scene,
};

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for count in [1_000_000, 10_000_000] {
        let scene = Scene::open("milky-way", &[&format!("count={count}")])?;
        let (making, setup) = timed(|| scene.build());
        let settings = GravitySettings { device: Device::Cpu, ..Default::default() };
        let (bodies, mut gravity) = (setup?.bodies, Gravity::new(&Units::GALACTIC, settings)?);
        let (forces, field) = timed(|| gravity.field(&bodies));
        field?;
        println!(
            "{count} bodies: made in {making:.2} s, which is {:.2} force evaluations",
            making / forces
        );
    }
    Ok(())
}
