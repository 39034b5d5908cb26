//! Bodies as light.

use std::sync::Arc;

use orrery_core::{Vec3Array, Vec3Span, Vector3};

use super::{
    FEW,
    light::{Painted, Plane},
    moment::{Moment, State},
    smoothstep,
    trails::Trail,
};
use crate::{Camera, Colour, Points};

/// The share of smooth light that is haze, and how many times wider that is.
const HAZE: (f32, f64) = (0.3, 2.4);
/// Beyond this many bodies the outskirts of a galaxy fade smoothly with no haze.
const UNHAZED: usize = 500_000;
/// The cosines of a disc's inclination between which its painted dust gathers into a lane.
const EDGEWISE: [f64; 2] = [0.4, 0.15];
/// The share of its height that the dust then loses, and the lifts by which it comes toward the eye.
const SETTLING: f64 = 0.75;
const ADVANCE: f64 = 9.0;
/// The height, in lifts, above which dust belongs to a tail and not to the disc.
const THICKEST: f64 = 6.0;

/// A bell of light or of dust that is no body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Speck<Amount> {
    pub position: Vector3<f64>,
    pub size: f64,
    pub amount: Amount,
}

/// A speck, after the place of the body that it moves with.
pub(super) type Carried<Amount> = (usize, Speck<Amount>);

/// Specks, laid out for the renderer.
#[derive(Clone, Debug, Default)]
pub(super) struct Specks<Amount> {
    pub positions: Vec3Array,
    pub sizes: Vec<f64>,
    pub amounts: Vec<Amount>,
    #[cfg_attr(not(feature = "viewer"), expect(dead_code))]
    pub carriers: Vec<usize>,
}

impl<Amount: Copy + Sync> Specks<Amount> {
    /// Leaves out those that coincident or extreme bodies have given no finite `measure`.
    fn of(specks: &[Carried<Amount>], measure: impl Fn(Amount) -> f64) -> Self {
        let is_sound = |(_, it): &&Carried<Amount>| {
            (it.position.sum() + it.size + measure(it.amount)).is_finite()
        };
        let specks = Vec::from_iter(specks.iter().filter(is_sound));
        Self {
            positions: Vec3Array::from_fn(specks.len(), |index| specks[index].1.position),
            sizes: specks.iter().map(|(_, speck)| speck.size).collect(),
            amounts: specks.iter().map(|(_, speck)| speck.amount).collect(),
            carriers: specks.iter().map(|(carrier, _)| *carrier).collect(),
        }
    }
}

impl Specks<Colour> {
    pub fn of_light(specks: &[Carried<Colour>]) -> Self {
        Self::of(specks, |light| light.luminance().into())
    }

    pub fn layer(&self) -> Option<Points<'_>> {
        let points = Points::new(self.positions.span(), &self.amounts).with_sizes(&self.sizes);
        (!self.amounts.is_empty()).then_some(points)
    }
}

/// A body that is shown singly, as a point with a name and a trail.
#[derive(Clone, Debug)]
pub(super) struct Individual {
    /// Its place among the bodies.
    pub index: usize,
    pub name: String,
    pub position: Vector3<f64>,
    pub colour: Colour,
    /// From 0 for a tracer to 1 for the heaviest.
    pub prominence: f64,
    pub trail: Option<Trail>,
}

/// The visible bodies at one time, as light and dust.
#[derive(Clone, Debug)]
pub struct StarField {
    pub(super) moment: Arc<Moment>,
    pub(super) time: f64,
    /// The positions and sizes of the bodies that are drawn, unless they are the moment's.
    pub(super) sketched: Option<(Vec3Array, Vec<f64>)>,
    /// Each body's light among its neighbours, in a sharp star, and in a wider haze.
    pub(super) smooth: Vec<Colour>,
    pub(super) sharp: Vec<Colour>,
    pub(super) haze: (Vec<Colour>, Vec<f64>),
    pub(super) glows: Specks<Colour>,
    pub(super) nuclei: Specks<Colour>,
    pub(super) dust: Specks<f64>,
    pub(super) lift: f64,
    pub(super) plane: Option<Plane>,
    pub(super) individuals: Vec<Individual>,
    /// The point that the camera follows.
    pub(super) followed: Option<State>,
}

impl StarField {
    /// Only light that is spread among neighbours.
    pub(super) fn plain(moment: Arc<Moment>, smooth: Vec<Colour>, followed: Option<State>) -> Self {
        // The search for neighbours is the slow part, and belongs to whichever thread reads.
        moment.sizes();
        let (sharp, haze, glows, nuclei, dust, individuals) = Default::default();
        Self {
            time: moment.time,
            sketched: None,
            moment,
            smooth,
            sharp,
            haze,
            glows,
            nuclei,
            dust,
            lift: 0.0,
            plane: None,
            individuals,
            followed,
        }
    }

    pub(super) fn adorned(
        mut self,
        sharp: Vec<Colour>,
        painted: &Painted,
        individuals: Vec<Individual>,
    ) -> Self {
        // One bell for each body gives a galaxy a hard edge, and shows single bodies as blotches.
        if (FEW + 1..UNHAZED).contains(&self.smooth.len()) {
            let (share, width) = HAZE;
            self.haze.0 = self.smooth.iter().map(|&light| light * share).collect();
            self.haze.1 = self.moment.sizes().iter().map(|size| size * width).collect();
            self.smooth.iter_mut().for_each(|light| *light = *light * (1.0 - share));
        }
        let [glows, nuclei] = [&painted.lights, &painted.nuclei].map(|it| Specks::of_light(it));
        let (dust, &Painted { lift, plane, .. }) =
            (Specks::of(&painted.dust, |area| area), painted);
        Self { sharp, glows, nuclei, dust, lift, plane, individuals, ..self }
    }

    /// Leaves out the trails.
    #[cfg(feature = "viewer")]
    pub(crate) fn drop_trails(&mut self) {
        self.individuals.iter_mut().for_each(|body| body.trail = None);
    }

    /// The time that it shows.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Where the bodies are, in order of id.
    pub fn positions(&self) -> Vec3Span<'_> {
        self.sketched.as_ref().map_or(self.moment.bodies.positions(), |(at, _)| at.span())
    }

    /// Where the dust is drawn for this `camera`, if not where it is. Real dust lies in a far thinner sheet
    /// than the stars, and reaches further out. That shows only from the side, as a dark lane.
    pub(super) fn settled(&self, camera: &Camera) -> Option<Vec3Array> {
        let (Plane { middle, axis }, eye, edgewise) = self.edgewise(camera)?;
        Some(Vec3Array::from_fn(self.dust.positions.len(), |index| {
            let position = self.dust.positions.at(index);
            let height = axis.dot(&(position - middle));
            let is_in_disc = smoothstep(2.0 * THICKEST, THICKEST, height.abs() / self.lift);
            let way = eye * (ADVANCE * self.lift) - axis * (SETTLING * height);
            position + way * (edgewise * is_in_disc)
        }))
    }

    /// If `camera` sees a disc from the side: its plane, the direction to the eye, and how nearly, up to 1.
    pub(super) fn edgewise(&self, camera: &Camera) -> Option<(Plane, Vector3<f64>, f64)> {
        let (plane, eye) = (self.plane?, camera.rotation().inverse() * Vector3::z());
        let edgewise = smoothstep(EDGEWISE[0], EDGEWISE[1], plane.axis.dot(&eye).abs());
        (edgewise > 0.0).then_some((plane, eye, edgewise))
    }

    /// The light of the bodies themselves.
    pub(super) fn crowd(&self) -> impl Iterator<Item = Points<'_>> {
        let (at, (haze, widths)) = (self.positions(), &self.haze);
        let sizes = self.sketched.as_ref().map_or_else(|| self.moment.sizes(), |(_, sizes)| sizes);
        let layers = [
            Some(Points::new(at, &self.smooth).with_sizes(sizes)),
            (!self.sharp.is_empty()).then(|| Points::new(at, &self.sharp)),
            (!haze.is_empty()).then(|| Points::new(at, haze).with_sizes(widths)),
        ];
        layers.into_iter().flatten()
    }

    /// The painted light, and the dust, which may have [`settled`](Self::settled).
    pub(super) fn medium<'a>(
        &'a self,
        settled: Option<&'a Vec3Array>,
    ) -> impl Iterator<Item = Points<'a>> {
        let Specks { positions, sizes, amounts, .. } = &self.dust;
        let dust = Points::of_dust(settled.unwrap_or(positions).span(), amounts).with_sizes(sizes);
        let dust = (!amounts.is_empty()).then(|| dust.painted(self.lift));
        self.raised(&self.glows).into_iter().chain(dust)
    }

    pub(super) fn layers<'a>(
        &'a self,
        settled: Option<&'a Vec3Array>,
    ) -> impl Iterator<Item = Points<'a>> {
        self.crowd().chain(self.medium(settled)).chain(self.raised(&self.nuclei))
    }

    /// Young stars have blown away the dust in front of them.
    fn raised<'a>(&self, lights: &'a Specks<Colour>) -> Option<Points<'a>> {
        Some(lights.layer()?.painted(1.1 * self.lift))
    }
}
