//! Times neighbour sizes and a smoothed picture, for `pictures.py`.
//!
//! The folder in the argument has `positions`: every x, then every y, then every z, as raw f64 about the
//! middle of a view of unit width. It gains `sizes` and `picture` in the same form. Each line on standard
//! input names a job, and is answered with the seconds that it took.

use std::{env, error::Error, fs, io, path::PathBuf, time::Instant};

use orrery_core::Vec3Span;
use orrery_viz::{Camera, Colour, Headless, Points, RenderSettings, Size, neighbour_sizes};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("give the folder of the positions")?);
    let bytes = fs::read(folder.join("positions"))?;
    let numbers = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes));
    let (x, rest) = numbers.split_at(numbers.len() / 3);
    let (y, z) = rest.split_at(x.len());
    let positions = Vec3Span::new(x, y, z)?;
    let sizes = neighbour_sizes(positions);

    let mut renderer = Headless::new()?;
    let settings = RenderSettings { seeing: 0.0, ..RenderSettings::default() };
    let mut draw = |lights: &[Colour]| {
        let layers = [Points::new(positions, lights).with_sizes(&sizes)];
        renderer.measure(&layers, &Camera::new([0.0; 3], 1.0), &settings, Size::new(1024, 1024))
    };
    let (grey, amber) = (vec![Colour::WHITE; x.len()], vec![Colour::new(1.0, 0.7, 0.4); x.len()]);
    let picture = Vec::from_iter(draw(&grey)?.pixels().iter().map(|pixel| f64::from(pixel.red)));
    for (name, values) in [("sizes", &sizes), ("picture", &picture)] {
        fs::write(folder.join(name), Vec::from_iter(values.iter().flat_map(|x| x.to_ne_bytes())))?;
    }

    for job in io::stdin().lines() {
        let began = Instant::now();
        match job?.as_str() {
            "neighbours" => drop(neighbour_sizes(positions)),
            "density" => drop(draw(&grey)?),
            "colour" => drop(draw(&amber)?),
            other => return Err(format!("there is no job `{other}`").into()),
        }
        println!("{}", began.elapsed().as_secs_f64());
    }
    Ok(())
}
