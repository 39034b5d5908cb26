//! Speeds that hold a sphere up in a given potential, by Eddington's (1916) inversion.
//!
//! The binding energies of the nodes of a radial grid cut phase space into cells. Only differences of
//! the potential are stored, since deep in a core these are lost beside the potential itself.

use rayon::prelude::*;

use super::{
    shells::{Shells, pull},
    tables::{Between, Grid, Histogram, running_sum},
};

/// The distribution of speeds at each radius, with G = 1.
pub(super) struct Speeds {
    grid: Grid,
    rows: Vec<Row>,
}

/// The speeds at one node: their cubes at the edges of the cells, and the bodies in each cell.
struct Row {
    cubes: Vec<f64>,
    bodies: Histogram,
}

/// A distribution function that is negative at the binding energy of this radius.
pub(super) struct Negative(pub f64);

impl Speeds {
    /// The isotropic speeds that give this `density` in the field of the `sources`. The function
    /// need not be positive inside `unpeopled`, where no body will be.
    pub fn new(
        grid: Grid,
        density: impl Fn(f64) -> f64 + Sync,
        sources: &[Shells],
        unpeopled: f64,
    ) -> Result<Self, Negative> {
        let rises = rises(grid, sources);
        let function = invert(&grid.map(density), &rises);
        let is_fault = |&cell: &usize| function[cell].is_none() && grid.at(cell as f64) > unpeopled;
        if let Some(cell) = (0..function.len()).rfind(is_fault) {
            return Err(Negative(grid.at(cell as f64)));
        }
        let row = |node: usize| {
            let energies = running_sum(0.0, rises[node..].iter().copied());
            let cubes = Vec::from_iter(energies.iter().map(|e| 2.0 * e * (2.0 * e).sqrt()));
            let cells = cubes.windows(2).zip(&function[node..]);
            let bodies = Histogram::new(cells.map(|(v, f)| (v[1] - v[0]) * f.unwrap_or(0.0)));
            Row { cubes, bodies }
        };
        Ok(Self { grid, rows: (0..rises.len()).into_par_iter().map(row).collect() })
    }

    /// The speed that this `share` of the bodies at `radius` stay under.
    pub fn quantile(&self, radius: f64, share: f64) -> f64 {
        // Nothing moves at the last node, which is the edge.
        let at_node = |node: usize| {
            self.rows
                .get(node)
                .map_or(0.0, |row| row.bodies.quantile(share).blend(|i| row.cubes[i]))
        };
        Between::new(self.grid.place_of(radius), self.grid.len).blend(at_node).cbrt()
    }
}

/// How much the potential rises across each cell.
fn rises(grid: Grid, sources: &[Shells]) -> Vec<f64> {
    const GAUSS: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];
    let per_log = |radius: f64| radius * pull(sources, radius);
    let rise = |cell: usize| GAUSS.map(|x| per_log(grid.at(cell as f64 + x))).iter().sum::<f64>();
    (0..grid.len - 1).map(|cell| 0.5 * grid.step * rise(cell)).collect()
}

/// The distribution function in the middle of each cell, up to a factor; `None` where it is negative
/// by more than the error of the sum.
///
/// The slope of the density against the potential is taken to be linear between the middles, which
/// makes Eddington's integral a sum.
fn invert(densities: &[f64], rises: &[f64]) -> Vec<Option<f64>> {
    const ERROR: f64 = 2e-3;
    let slopes = densities.windows(2).zip(rises).map(|(pair, rise)| (pair[0] - pair[1]) / rise);
    let slopes = Vec::from_iter(slopes.chain([0.0]));
    let in_cell = |cell: usize| {
        let (mut sum, mut size, mut energy, mut root) = (0.0, 0.0, 0.0, 0.0);
        for outer in cell..rises.len() {
            energy += 0.5 * (rises[outer] + rises.get(outer + 1).unwrap_or(&0.0));
            let next_root = f64::sqrt(energy);
            let term = (slopes[outer] - slopes[outer + 1]) / (root + next_root);
            (sum, size, root) = (sum + term, size + term.abs(), next_root);
        }
        if sum < -ERROR * size { None } else { Some(sum.max(0.0)) }
    };
    (0..rises.len()).into_par_iter().map(in_cell).collect()
}
