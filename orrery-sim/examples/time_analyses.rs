//! Times each analysis on a Hernquist sphere, whose cusp is the hard case, beside one evaluation of
//! its forces. The argument is the number of bodies.

use std::{error::Error, hint::black_box, time::Instant};

use orrery_sim::{
    Units,
    analysis::{self, Centre, Part, Population},
    gravity::Gravity,
    models::Hernquist,
};

fn timed<T>(name: &str, job: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = black_box(job());
    println!("{name:<20}{:9.1} ms", 1e3 * began.elapsed().as_secs_f64());
    result
}

fn main() -> Result<(), Box<dyn Error>> {
    let count: f64 = std::env::args().nth(1).map_or(Ok(1e5), |text| text.parse())?;
    let units = Units::NBODY;
    let bodies = Hernquist::new(1.0, 1.0, count as usize).sample(&units, 1)?;
    timed("forces", || Gravity::new(&units, Default::default())?.field(&bodies))?;
    let centre = timed("centre", || Centre::of(&bodies, Part::All)).ok_or("no bodies")?;
    let all =
        timed("radii", || Population::about(&bodies, Part::All, centre)).ok_or("no bodies")?;
    timed("shells", || all.profile());
    timed("shape", || all.shape(all.lagrangian_radius(0.5)));
    let disc = timed("disc", || all.disc());
    timed("height, bar, rings", || (disc.half_mass_height(), disc.bar(), disc.profile()));
    let radii = Vec::from_iter((1..=48).map(|i| 0.2 * f64::from(i)));
    timed("circular speeds", || {
        analysis::circular_speeds(&bodies, &units, centre, all.spin_axis(), &radii)
    })?;
    timed("bound mass", || analysis::bound_bodies(&bodies, Part::All, &units))?;
    for (name, spacings) in [("friends, short link", 0.5), ("friends, long link", 15.0)] {
        timed(name, || {
            analysis::friends_of_friends(bodies.positions(), spacings / count.cbrt(), 20)
        });
    }
    Ok(())
}
