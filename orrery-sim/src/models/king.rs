//! The spheres of King (1966), whose density comes from solving Poisson's equation.

use nalgebra::Vector2;

use super::{
    ModelError, Profile, Sphere,
    error::require,
    tables::{Between, Curve, Grid},
};

/// A King model, the usual one of a globular cluster: an isothermal core, and an edge at the tidal
/// radius. Its scale radius is the King radius, at which the projected density has about halved.
pub type King = Sphere<KingProfile>;

/// The shape of a [`King`] model.
#[derive(Clone, Debug)]
pub struct KingProfile {
    w0: f64,
    /// The density to the power 2/5, which passes smoothly through zero at the edge.
    root: Curve,
    edge: f64,
}

impl King {
    /// `count` stars that weigh `mass` in all, with the King `radius`. `w0` is the depth of the
    /// central potential over the square of the model's speed scale.
    pub fn new(mass: f64, radius: f64, w0: f64, count: usize) -> Self {
        Self::of(KingProfile::new(w0), mass, radius, count)
    }
}

impl KingProfile {
    fn new(w0: f64) -> Self {
        let grid = Grid::with_step(1e-4, 1e4, 1.0 / 128.0);
        let central = density(root(w0));
        // The potential above the centre's, and its derivative with respect to ln r.
        let rate = |place: f64, state: Vector2<f64>| {
            let source = 9.0 * grid.at(place).powi(2) * density(root(w0 - state.x)) / central;
            grid.step * Vector2::new(state.y, source - state.y)
        };
        let mut state = Vector2::new(1.5, 3.0) * grid.inner().powi(2);
        let mut rises = Vec::new();
        for place in (0..grid.len).map(|node| node as f64) {
            rises.push(state.x);
            let first = rate(place, state);
            let second = rate(place + 0.5, state + 0.5 * first);
            let third = rate(place + 0.5, state + 0.5 * second);
            state += (first + 2.0 * (second + third) + rate(place + 1.0, state + third)) / 6.0;
        }
        let edge = grid.at(Between::of(&rises, w0).blend(|node| node as f64));
        let values = rises.iter().map(|rise| root(w0 - rise)).collect();
        Self { w0, root: Curve { grid, values }, edge }
    }
}

/// The density to the power 2/5, up to a factor, where the potential is `depth` below the edge's.
fn root(depth: f64) -> f64 {
    let (mut sum, mut term, mut order) = (0.0, 1.0, 5.0);
    while term > 1e-17 * sum && order < 400.0 {
        (sum, order) = (sum + term, order + 2.0);
        term *= 2.0 * depth / order;
    }
    depth * f64::powf(sum, 0.4)
}

fn density(root: f64) -> f64 {
    root * root * root.max(0.0).sqrt()
}

impl Profile for KingProfile {
    fn density(&self, radius: f64) -> f64 {
        density(self.root.at(radius))
    }

    fn taper(&self) -> f64 {
        f64::INFINITY
    }

    fn edge(&self) -> f64 {
        self.edge
    }

    fn check(&self) -> Result<(), ModelError> {
        require("w0", self.w0, (0.5..=16.0).contains(&self.w0), "from 0.5 to 16")
    }
}
