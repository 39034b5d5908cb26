//! One evaluation's inputs, checked and put in the terms that the solvers share.

use fearless_simd::Level;
use orrery_core::{Bodies, Vector3};
use rayon::prelude::*;

use super::{
    GravityError, Kernel,
    direct::Direct,
    pairs::{Frame, PairSum},
    points::{PointArrays, Points, Pull, Selection},
    survey::{Bounds, CHUNK, Scaling, Survey},
    vigil::Vigil,
};
use crate::{Field, Targets, ranks::Ranks};

/// The most bodies, and the most targets, in one evaluation: indices are 32 bits wide.
pub const MAX_BODIES: usize = 2_000_000_000;

pub struct Problem<'a> {
    pub bodies: &'a Bodies,
    pub targets: Targets<'a>,
    pub ranks: Ranks,
    /// These four concern every rank's bodies and targets.
    pub survey: Survey,
    pub all_bodies: usize,
    pub all_targets: usize,
    /// Round the bodies and the targets.
    pub bounds: Bounds,
    pub scaling: Scaling,
    pub kernel: Kernel,
    pub g: f64,
    pub vigil: Vigil<'a>,
    /// The bodies that have mass, unless all do.
    massive: Option<Vec<u32>>,
}

impl<'a> Problem<'a> {
    /// The problem of one rank's `bodies` and `targets`, among these `ranks`.
    pub fn among(
        bodies: &'a Bodies,
        targets: Targets<'a>,
        kernel: Kernel,
        g: f64,
        ranks: &Ranks,
    ) -> Result<Self, GravityError> {
        let count = bodies.len().max(targets.count(bodies));
        if count > MAX_BODIES {
            return Err(GravityError::TooMany(count));
        }
        let survey = Survey::of(bodies);
        if !survey.is_sound() && !bodies.is_empty() {
            bodies.validate()?;
        }
        let bounds = match targets {
            Targets::Points(points) => survey.bounds.join(Bounds::of(points)),
            Targets::Bodies(indices) => match indices.iter().copied().max() {
                Some(index) if index as usize >= bodies.len() => {
                    return Err(GravityError::NoSuchBody { index, count: bodies.len() });
                }
                _ => survey.bounds,
            },
            Targets::All => survey.bounds,
        };
        let has_tracers = survey.massive < bodies.len();
        let (survey, bounds, all_bodies, all_targets) = ranks
            .reduce((survey, bounds, bodies.len(), targets.count(bodies)), |a, b| {
                (a.0.join(b.0), a.1.join(b.1), a.2 + b.2, a.3 + b.3)
            });
        let size = bounds.size().max(survey.softenings.high * kernel.reach());
        if size == f64::INFINITY {
            return Err(GravityError::OutOfRange);
        }
        let massive = has_tracers.then(|| {
            let all = (0..bodies.len() as u32).into_par_iter().with_min_len(CHUNK);
            all.filter(|&i| bodies.masses()[i as usize] > 0.0).collect()
        });
        let scaling = Scaling::new(size, survey.masses.high);
        let ranks = ranks.clone();
        Ok(Self {
            bodies,
            targets,
            ranks,
            survey,
            all_bodies,
            all_targets,
            bounds,
            scaling,
            kernel,
            g,
            vigil: Vigil::default(),
            massive,
        })
    }

    /// The number of the bodies, and of the targets that are other points.
    pub fn point_count(&self) -> usize {
        self.bodies.len()
            + if let Targets::Points(points) = self.targets { points.len() } else { 0 }
    }

    /// The bodies that have mass.
    pub fn sources(&self) -> Selection<'_> {
        Selection { points: Points::of(self.bodies), indices: self.massive.as_deref() }
    }

    pub fn targets(&self) -> Selection<'a> {
        Selection::of(self.bodies, self.targets)
    }

    fn is_softened(&self) -> bool {
        self.survey.softenings.high > 0.0
    }

    /// Whether the targets are just the sources.
    pub fn is_mutual(&self) -> bool {
        matches!(self.targets, Targets::All) && self.massive.is_none()
    }

    /// Calls `job` with a direct sum over the sources, of which there is at least one.
    pub fn with_direct<R>(&self, level: Level, tolerance: f64, job: impl FnOnce(Direct) -> R) -> R {
        let (sources, pairs) = (self.sources(), self.pair_sum(level, self.scaling, tolerance));
        // Few of all the pairs are close, so with softening the rough kernel gains nothing.
        let pairs = if self.is_softened() { pairs } else { pairs.hastened(sources.len()) };
        if sources.indices.is_none() {
            return job(Direct::new(sources.points, pairs).under(&self.vigil));
        }
        let mut massive = PointArrays::default();
        massive.gather(sources.points, Scaling::NONE, sources.len(), |i| sources.index(i));
        job(Direct::new(massive.points(), pairs).under(&self.vigil))
    }

    /// How to sum over pairs of points that `scaling` puts into working units.
    pub fn pair_sum(&self, level: Level, scaling: Scaling, tolerance: f64) -> PairSum {
        let (kernel, is_softened) = (self.kernel, self.is_softened());
        PairSum::new(
            level,
            Frame { origin: Vector3::zeros(), scaling, kernel, is_softened },
            tolerance,
        )
    }

    /// What a potential in working units is multiplied by to put it in the user's.
    pub fn potential_unit(&self) -> f64 {
        self.g * (self.scaling.length / self.scaling.mass)
    }

    /// The same for an acceleration.
    pub fn acceleration_unit(&self) -> f64 {
        self.potential_unit() * self.scaling.length
    }

    /// Puts the pull on each of some targets into the `field`, in the user's units.
    pub fn store(&self, pulls: impl Iterator<Item = (usize, Pull)>, field: &mut Field) {
        let (acceleration, potential) = (self.acceleration_unit(), self.potential_unit());
        for (target, pull) in pulls {
            field.accelerations.set(target, pull.acceleration * acceleration);
            // Subtracting from zero keeps the sign off an empty sum.
            field.potentials[target] = 0.0 - pull.depth * potential;
        }
    }

    /// Says why, if the field at some target is not finite.
    pub fn ensure_finite(&self, field: &Field) -> Result<(), GravityError> {
        let columns = [field.accelerations.as_flat(), &field.potentials];
        let is_finite = |values: &[f64]| values.iter().fold(true, |all, x| all & x.is_finite());
        if columns.iter().all(|values| values.par_chunks(4 * CHUNK).all(is_finite)) {
            return Ok(());
        }
        let mut values = field.accelerations.span().iter().zip(&field.potentials);
        let target =
            values.position(|(a, potential)| !(a.sum() + potential).is_finite()).unwrap_or(0);
        let (own, position) = (self.targets.body(target), self.targets().position(target));
        let on_top = self.bodies.iter().enumerate().position(|(i, body)| {
            Some(i) != own && body.mass > 0.0 && body.softening == 0.0 && body.position == position
        });
        let ids = self.bodies.ids();
        Err(match (own, on_top) {
            (Some(own), Some(other)) => GravityError::Coincident([ids[own], ids[other]]),
            (None, Some(other)) => GravityError::PointOnBody { point: target, id: ids[other] },
            (_, None) => GravityError::OutOfRange,
        })
    }
}
