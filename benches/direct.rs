//! The direct sum beside the `particular` crate's, on one thread. That crate needs a build with
//! `target-cpu=native` to be at its best, which is why this is no case of the suite.

use std::{error::Error, hint::black_box, time::Instant};

use orrery_sim::{
    Field, Targets, Units,
    gravity::{Device, Gravity, GravitySettings, Method},
    models::Plummer,
};
use particular::{
    compute_method::{
        math::{DVec3, Vec3},
        sequential::BruteForceSIMD,
    },
    prelude::{ComputeMethod, PointMass},
};

const TURNS: usize = 30;

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    black_box(work());
    began.elapsed().as_secs_f64()
}

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    for count in [1000, 8192] {
        let bodies = Plummer::henon(count).softening(0.0).sample(&Units::NBODY, 1)?;
        let states = bodies.iter().map(|body| (<[f64; 3]>::from(body.position), body.mass));
        let (double, single): (Vec<_>, Vec<_>) = states
            .map(|(at, mass)| {
                let narrow = PointMass::new(Vec3::from(at.map(|x| x as f32)), mass as f32);
                (PointMass::new(DVec3::from(at), mass), narrow)
            })
            .unzip();
        for tolerance in [1e-2, 1e-3, 0.0] {
            let usual = GravitySettings::with_tolerance(tolerance);
            let settings = GravitySettings { method: Method::Direct, device: Device::Cpu, ..usual };
            let mut gravity = Gravity::new(&Units::NBODY, settings)?;
            let mut field: Field = gravity.field(&bodies)?;
            let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
            for _ in 0..TURNS {
                ours = ours.min(seconds(|| gravity.evaluate(&bodies, Targets::All, &mut field)));
                theirs = theirs.min(if tolerance > 0.0 {
                    seconds(|| BruteForceSIMD::<8>.compute(&single[..]))
                } else {
                    seconds(|| BruteForceSIMD::<4>.compute(&double[..]))
                });
            }
            println!("{count} bodies, tolerance {tolerance}: {:.2} times as fast", theirs / ours);
        }
    }
    Ok(())
}
