//! The moments between two stills, at a cost in proportion to what is drawn.

use std::sync::Arc;

use orrery_core::Vector3;

use super::{SLOTS, Share, Still};
use crate::{
    Camera, Colour,
    sources::{
        StarField,
        moment::State,
        star_field::{Individual, Specks},
    },
};

/// A still, and perhaps a share of the way to the next.
#[derive(Clone)]
pub(crate) struct Glide {
    pub from: Arc<Still>,
    pub to: Option<(Arc<Still>, f64)>,
}

impl Glide {
    pub fn time(&self) -> f64 {
        let start = self.from.field.time;
        self.to.as_ref().map_or(start, |(to, share)| start + share * (to.field.time - start))
    }

    /// The number of bodies that can be seen.
    pub fn count(&self) -> usize {
        self.from.field.moment.bodies.len()
    }

    /// Where the point is that the source's camera follows.
    pub fn followed(&self) -> Option<Vector3<f64>> {
        self.followed_state().map(|state| state.position)
    }

    fn followed_state(&self) -> Option<State> {
        let (from, Some((to, share))) = (&self.from.field, &self.to) else {
            return self.from.field.followed;
        };
        let body = self.from.followed_body.and_then(|id| from.moment.find(id, 0));
        let body = body.map(|index| self.state(index));
        body.or_else(|| Some(from.followed?.toward(&to.field.followed?, *share)))
    }

    /// Where the body with this `id` is.
    pub fn locate(&self, id: u64) -> Option<Vector3<f64>> {
        Some(self.state(self.from.field.moment.find(id, 0)?).position)
    }

    /// That of the body at `index` in the first still.
    pub(super) fn state(&self, index: usize) -> State {
        let to = self.to.as_ref().map(|(to, share)| (&*to.field, *share));
        Motion { from: &self.from.field, to }.state(index)
    }

    /// The first `slots` of the bodies and of what is painted, each as bright as all that it stands for.
    pub fn sketch(&self, slots: u32) -> Arc<StarField> {
        if slots == SLOTS && self.to.is_none() {
            return self.from.field.clone();
        }
        let (motion, mut field) = (self.motion(), self.outline());
        // Entering the pool takes longer than most of these many passes, so it is entered once.
        rayon::scope(|_| {
            motion.put_bodies(&Share::of(motion.from.smooth.len(), slots), &mut field);
            field.glows = motion.carry(&motion.from.glows, slots, brighten);
            field.dust = motion.dust(slots);
        });
        field.into()
    }

    /// As [`sketch`](Self::sketch), with only what is not [packed](StarField::pack) or what this `camera` moves.
    pub fn remainder(&self, slots: u32, camera: &Camera) -> StarField {
        let (motion, mut field) = (self.motion(), self.outline());
        if field.edgewise(camera).is_some() {
            field.dust = rayon::scope(|_| motion.dust(slots));
        }
        field
    }

    /// What is never thinned.
    fn outline(&self) -> StarField {
        let motion = self.motion();
        let from = motion.from;
        StarField {
            time: self.time(),
            nuclei: motion.carry(&from.nuclei, SLOTS, brighten),
            sketched: Some(Default::default()),
            lift: from.lift,
            plane: from.plane,
            individuals: self.individuals(),
            ..StarField::plain(from.moment.clone(), Vec::new(), self.followed_state())
        }
    }

    /// From the nearer still, whose painting has drifted less.
    fn motion(&self) -> Motion<'_> {
        let from = &*self.from.field;
        match &self.to {
            Some((to, share @ 0.5..)) => Motion { from: &to.field, to: Some((from, 1.0 - share)) },
            to => Motion { from, to: to.as_ref().map(|(to, share)| (&*to.field, *share)) },
        }
    }

    fn individuals(&self) -> Vec<Individual> {
        let mut individuals = self.from.field.individuals.clone();
        if self.to.is_none() {
            return individuals;
        }
        // Trails are as seen from a followed body.
        let moment = &self.from.field.moment;
        let anchor = self.from.followed_body.and_then(|id| moment.find(id, 0));
        let anchor = anchor.filter(|&it| individuals.iter().any(|body| body.index == it));
        let anchor = anchor.map(|index| self.state(index));
        for body in &mut individuals {
            let mut state = self.state(body.index);
            body.position = state.position;
            if let Some(anchor) = anchor {
                state.position -= anchor.position;
                state.velocity -= anchor.velocity;
            }
            body.trail.iter_mut().for_each(|trail| trail.extend(state));
        }
        individuals
    }
}

struct Motion<'a> {
    from: &'a StarField,
    to: Option<(&'a StarField, f64)>,
}

impl Motion<'_> {
    fn state(&self, index: usize) -> State {
        let from = &self.from.moment;
        self.to.map_or_else(
            || from.state(index),
            |(to, share)| from.state_toward(index, &to.moment, share),
        )
    }

    fn put_bodies(&self, share: &Share, field: &mut StarField) {
        let (from, sizes) = (self.from, self.from.moment.sizes());
        // Fewer bodies are further apart, and must be spread further to merge.
        let (gain, spread) = (share.gain as f32, share.gain.cbrt());
        let positions = share.vectors(|index| self.state(index).position);
        field.sketched = Some((positions, share.map(|index| sizes[index] * spread)));
        field.smooth = share.map(|index| from.smooth[index] * gain);
        if !from.sharp.is_empty() {
            field.sharp = share.map(|index| from.sharp[index] * gain);
        }
        if let (haze @ [_, ..], widths) = (&from.haze.0[..], &from.haze.1) {
            field.haze = (share.map(|i| haze[i] * gain), share.map(|i| widths[i] * spread));
        }
    }

    fn dust(&self, slots: u32) -> Specks<f64> {
        self.carry(&self.from.dust, slots, |area, gain| area * gain)
    }

    /// A share of some `specks`, each moved as far as its body has.
    fn carry<Amount: Copy + Send + Sync>(
        &self,
        specks: &Specks<Amount>,
        slots: u32,
        multiply: impl Fn(Amount, f64) -> Amount + Sync,
    ) -> Specks<Amount> {
        let share = Share::of(specks.amounts.len(), slots);
        let starts = self.from.moment.bodies.positions();
        let positions = share.vectors(|index| {
            let carrier = self.to.map(|_| specks.carriers[index]);
            let way = carrier.map(|it| self.state(it).position - starts.at(it));
            specks.positions.at(index) + way.unwrap_or_default()
        });
        let spread = share.gain.cbrt();
        Specks {
            positions,
            sizes: share.map(|index| specks.sizes[index] * spread),
            amounts: share.map(|index| multiply(specks.amounts[index], share.gain)),
            carriers: Vec::new(),
        }
    }
}

fn brighten(light: Colour, gain: f64) -> Colour {
    light * gain as f32
}

impl StarField {
    /// The number of bodies that it draws.
    pub(crate) fn drawn(&self) -> usize {
        self.smooth.len()
    }
}
