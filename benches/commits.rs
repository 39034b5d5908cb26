//! Times the opening of a million commits in 200 repositories from their cache, and pointing at them.

use std::{error::Error, hint::black_box, time::Instant};

use orrery_viz::fields::{Moment, Sky, commits::History};

const HOVERS: u32 = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let cache = folder.path().join("history.json.gz");
    for commits in [1000, 1_000_000] {
        History::made_up(200, commits).save(&cache)?;
        let began = Instant::now();
        let sky = Sky::open("commits", &[&format!("cache={}", cache.display())])?;
        let opening = began.elapsed();

        let (moment, began) = (Moment::new(0.0, sky.staging(0.0).0), Instant::now());
        for step in 0..HOVERS {
            let place = [0.04 + 0.06 * f64::from(step) / f64::from(HOVERS), 0.0];
            black_box(sky.field().hover(sky.values(), &moment, place));
        }
        println!(
            "{commits} commits: {opening:.2?} to open, {:.2?} to hover",
            began.elapsed() / HOVERS
        );
    }
    Ok(())
}
