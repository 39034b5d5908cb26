//! Radii and spherical profiles.

use std::f64::consts::PI;

use serde::Serialize;

use super::{
    Centre, Disc, Part, Projection, Shape,
    bins::{Outward, Point, direction, mean, spread},
    part::weighted,
};
use crate::{Bodies, Vector3};

/// Some bodies, seen from a centre.
///
/// Each counts by its mass. If none has any, each counts as 1, and "mass" then means number.
#[derive(Clone, Debug)]
pub struct Population {
    centre: Centre,
    has_mass: bool,
    spin: Vector3<f64>,
    outward: Outward,
}

/// The bodies between two radii.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shell {
    /// The inner and the outer radius.
    pub edges: [f64; 2],
    /// The bodies' mean radius.
    pub radius: f64,
    /// Their number.
    pub count: usize,
    /// The mass within `radius`.
    pub enclosed_mass: f64,
    /// The mass for each unit of volume.
    pub density: f64,
    /// The mean outward speed.
    pub radial_velocity: f64,
    /// The mean speed around the population's spin axis.
    pub rotation: f64,
    /// The standard deviation of the outward speed.
    pub radial_dispersion: f64,
    /// That of the speed along one direction across the radius, averaged in squares over the two.
    pub tangential_dispersion: f64,
}

impl Shell {
    /// Binney's β: 0 for isotropic orbits, 1 for radial ones, and negative for circular ones.
    pub fn anisotropy(&self) -> f64 {
        1.0 - (self.tangential_dispersion / self.radial_dispersion).powi(2)
    }
}

impl Population {
    /// `part` of the `bodies`, seen from its own [`Centre`]; `None` if it is empty.
    pub fn of(bodies: &Bodies, part: Part) -> Option<Self> {
        let members = weighted(bodies, &part.indices(bodies));
        Self::new(bodies, &members, Centre::of_weighted(bodies, &members)?)
    }

    /// `part` of the `bodies`, seen from `centre`; `None` if it is empty.
    pub fn about(bodies: &Bodies, part: Part, centre: Centre) -> Option<Self> {
        Self::new(bodies, &weighted(bodies, &part.indices(bodies)), centre)
    }

    fn new(bodies: &Bodies, members: &[(usize, f64)], centre: Centre) -> Option<Self> {
        let has_mass = bodies.masses()[members.first()?.0] > 0.0;
        let (positions, velocities) = (bodies.positions(), bodies.velocities());
        let outward = Outward::new(members.len(), |member| {
            let (index, weight) = members[member];
            let position = positions.at(index) - Vector3::from(centre.position);
            let velocity = velocities.at(index) - Vector3::from(centre.velocity);
            Point { radius: position.norm(), weight, position, velocity }
        });
        let spin = mean(outward.holding(0.5), |point| point.position.cross(&point.velocity).into());
        let spin = Vector3::from(spin).try_normalize(0.0).unwrap_or(Vector3::z());
        Some(Self { centre, has_mass, spin, outward })
    }

    /// The centre.
    pub fn centre(&self) -> Centre {
        self.centre
    }

    /// Whether the bodies count by mass, and not by number.
    pub(crate) fn has_mass(&self) -> bool {
        self.has_mass
    }

    /// The total mass.
    pub fn mass(&self) -> f64 {
        self.outward.total()
    }

    /// The least radius that holds `share` of the mass, for a share from 0 to 1.
    pub fn lagrangian_radius(&self, share: f64) -> f64 {
        self.outward.radius_holding(share)
    }

    /// The mass nearer than `radius`.
    pub fn mass_within(&self, radius: f64) -> f64 {
        self.outward.weight_within(radius)
    }

    /// The direction of the angular momentum of the inner half of the mass; z if it has none.
    pub fn spin_axis(&self) -> Vector3<f64> {
        self.spin
    }

    /// The share of the inner half's kinetic energy that is in net rotation: 1 for a cold disc, and
    /// near 0 for a system that does not rotate.
    pub fn rotational_support(&self) -> f64 {
        let [ordered, all] = mean(self.outward.holding(0.5), |point| {
            let around = point.velocity.dot(&direction(self.spin.cross(&point.position)));
            [around * around.abs(), point.velocity.norm_squared()]
        });
        if all > 0.0 { ordered / all } else { 0.0 }
    }

    /// The profile in up to 32 shells of equal ratio, out to 99% of the mass. Shells are joined until
    /// each has 2√N bodies.
    pub fn profile(&self) -> Vec<Shell> {
        const STEPS: i32 = 31;
        let outer = self.lagrangian_radius(0.99).next_up();
        let inner = self.outward.points[self.outward.fair_count() - 1].radius.max(1e-6 * outer);
        let ratio = (inner / outer).min(1.0).powf(f64::from(STEPS).recip());
        self.shells(&self.outward.edges((0..=STEPS).rev().map(|step| outer * ratio.powi(step))))
    }

    /// The profile between rising `edges`. Empty shells are left out.
    pub fn shells(&self, edges: &[f64]) -> Vec<Shell> {
        let shell = |(edges @ [inner, outer], points): ([f64; 2], &[Point])| {
            let [[radial_velocity, rotation, _], [radial, around, polar]] =
                spread(points, |point| {
                    let outward = direction(point.position);
                    let around = direction(self.spin.cross(&outward));
                    [outward, around, around.cross(&outward)].map(|axis| axis.dot(&point.velocity))
                });
            let [radius] = mean(points, |point| [point.radius]);
            let mass: f64 = points.iter().map(|point| point.weight).sum();
            Shell {
                edges,
                radius,
                count: points.len(),
                enclosed_mass: self.mass_within(radius),
                density: mass / (4.0 / 3.0 * PI * (outer.powi(3) - inner.powi(3))),
                radial_velocity,
                rotation,
                radial_dispersion: radial,
                tangential_dispersion: around.hypot(polar) / 2f64.sqrt(),
            }
        };
        self.outward.bins(edges).map(shell).collect()
    }

    /// The shape of the ellipsoid whose major semi-axis is `radius`; `None` if too few bodies
    /// define one.
    pub fn shape(&self, radius: f64) -> Option<Shape> {
        Shape::of(self.outward.within(radius), radius)
    }

    /// The profile on the sky; `None` if the bodies have no extent.
    pub fn projection(&self) -> Option<Projection> {
        Projection::of(&self.outward)
    }

    /// The population as a disc about its [spin axis](Self::spin_axis).
    pub fn disc(&self) -> Disc {
        Disc::new(&self.outward.points, self.spin)
    }

    /// The population as a disc about `axis`; `None` if that is no direction.
    pub fn disc_about(&self, axis: impl Into<Vector3<f64>>) -> Option<Disc> {
        let axis = axis.into().try_normalize(0.0).filter(|axis| axis.norm().is_normal())?;
        Some(Disc::new(&self.outward.points, axis))
    }
}
