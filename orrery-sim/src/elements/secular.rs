//! How fast planets change each other's orbits.

use super::{Frame, heaviest, of_bodies};
use crate::Bodies;

/// The most bodies whose orbits are each of interest.
const MOST_BODIES: usize = 32;
/// The least share of the mass that makes a body a star among planets.
const STAR_SHARE: f64 = 0.9;
/// The theory fails for orbits that are closer than this ratio of their sizes, as a moon's is to its planet's.
const CLOSEST: f64 = 0.9;

/// About the shortest cycle of the eccentricities and inclinations, if these are a star and a few planets.
///
/// In the theory of Laplace and Lagrange a pair's cycle is at most as fast as their two precessions
/// together (Murray and Dermott 1999, chapter 7).
pub(crate) fn secular_period(bodies: &Bodies, g: f64) -> Option<f64> {
    let (star, masses) = (heaviest(bodies)?, bodies.masses());
    if bodies.len() > MOST_BODIES || masses[star] < STAR_SHARE * bodies.total_mass() {
        return None;
    }
    let orbits = of_bodies(bodies, star, Frame::Heliocentric, g).into_iter().zip(masses);
    let planets = Vec::from_iter(orbits.filter_map(|(orbit, mass)| {
        Some((orbit?.semi_major_axis(), orbit?.period()?, mass / masses[star]))
    }));
    let mut rates = Vec::from_iter(planets.iter().enumerate().map(|(own, &(axis, period, _))| {
        let others = planets.iter().enumerate().filter(|&(other, _)| other != own);
        let pulls = others.map(|(_, &(theirs, _, mass))| {
            let ratio = (axis / theirs).min(theirs / axis).min(CLOSEST);
            // Laplace's coefficient, to within a fifth.
            let laplace = 3.0 * ratio / (1.0 - ratio * ratio).powi(2);
            mass * ratio * laplace * if theirs > axis { ratio } else { 1.0 }
        });
        pulls.sum::<f64>() / (4.0 * period)
    }));
    rates.sort_by(|a, b| b.total_cmp(a));
    Some(rates.iter().take(2).sum::<f64>().recip()).filter(|period| period.is_normal())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::elements::{Orbit, Size, assemble};

    #[test]
    fn jupiter_and_saturn_have_about_their_cycle_and_a_lone_planet_has_none() {
        let g = std::f64::consts::TAU.powi(2);
        let planets = [(9.55e-4, 5.2), (2.86e-4, 9.55)]
            .map(|(mass, axis)| (mass, Orbit::new(Size::SemiMajorAxis(axis), 0.05)));
        let period =
            |planets| secular_period(&assemble(1.0, planets, Frame::Jacobi, g).unwrap(), g);
        // It is 54,000 years (Laskar and others 2004).
        assert!((40e3..60e3).contains(&period(&planets).unwrap()));
        assert_eq!(period(&planets[..1]), None);
    }
}
