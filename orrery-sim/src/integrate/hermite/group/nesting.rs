//! Within a group, closes a pair into a [`Binary`] while nothing disturbs it, and opens it again.
//!
//! A closed pair is a point to the others, so the energy of their tide on it has no place. It is lent to
//! the pair's orbit, by a small change of size, and taken back on opening.
//!
//! A *swift* pair, one that is brief and very small, counts as closed even while it is a group of its own.
//! Whatever could disturb it joins the group first, so that this accounting holds.

use std::f64::consts::{PI, TAU};

use super::{
    Group, Member, Orbit, Rules,
    unit::{Binary, Unit, influence, levers},
};
use crate::integrate::hermite::motion::Vector;

/// After this many steps a group counts as a lasting hierarchy.
const PATIENCE: u64 = 10_000;
/// A pair closes only when all else is this many guards away, so that it does not reopen at once.
const CLEARANCE: f64 = 1.3;

impl Rules {
    fn is_brief(&self, orbit: &Orbit) -> bool {
        orbit.frequency() * self.brief > TAU
    }

    /// The distance at which a pair on this `orbit` takes others into its group, if it is swift.
    fn grasp_of(&self, orbit: &Orbit) -> Option<f64> {
        let grasp = self.is_brief(orbit).then(|| CLEARANCE * self.guard * orbit.apocentre());
        grasp.filter(|&grasp| grasp < self.grasp)
    }

    /// The same for a closed pair.
    pub(super) fn grasp_of_unit(&self, unit: &Unit) -> Option<f64> {
        let Unit::Binary(binary) = unit else { return None };
        self.grasp_of(&Orbit { gm: binary.gm, phase: binary.phase })
    }
}

impl Group {
    /// The distance within which a body must join the group, so that it disturbs no swift pair from outside.
    pub fn grasp(&self, rules: &Rules) -> f64 {
        let closed = self.members.iter().filter_map(|member| rules.grasp_of_unit(&member.unit));
        let open = self.pairs().filter_map(|pair| rules.grasp_of(&self.orbit(pair)));
        closed.chain(open).fold(0.0, f64::max)
    }

    /// Whether the group is one swift pair.
    pub fn is_swift(&self, rules: &Rules) -> bool {
        self.is_kepler() && rules.grasp_of(&self.orbit([0, 1])).is_some()
    }

    /// The members that the group brings to another. A pair that has felt no tide comes closed.
    pub fn into_members(mut self, rules: &Rules) -> Vec<Member> {
        if self.is_swift(rules) && self.perturbers.is_empty() {
            self.close([0, 1], rules.guard * self.orbit([0, 1]).apocentre(), self.time);
        }
        self.members
    }

    /// Opens the binaries that are disturbed at `time`, and closes a pair that is not.
    pub(super) fn nest(&mut self, time: f64, rules: &Rules) {
        while let Some(disturbed) = self.disturbed() {
            self.open(disturbed, time);
        }
        if self.members.len() > 2
            && let Some((pair, guard)) =
                self.pairs().find_map(|pair| Some((pair, self.guard(pair, rules)?)))
        {
            self.close(pair, guard, time);
        }
    }

    /// Opens every binary, so that the members are stars.
    pub fn open_all(&mut self) {
        while let Some(binary) =
            self.members.iter().position(|member| matches!(member.unit, Unit::Binary(_)))
        {
            self.open(binary, self.time);
        }
    }

    fn disturbed(&self) -> Option<usize> {
        self.pairs().flat_map(|[a, b]| [[a, b], [b, a]]).find_map(|[a, b]| {
            let within = self.members[a].unit.disturbed_within(&self.members[b].unit);
            (within > 0.0 && self.orbit([a, b]).distance() < within).then_some(a)
        })
    }

    /// The guard with which the pair can be closed now, if it can.
    fn guard(&self, pair: [usize; 2], rules: &Rules) -> Option<f64> {
        let inner = self.orbit(pair);
        let apocentre = inner.apocentre();
        if apocentre.is_infinite() {
            return None;
        }
        let is_brief = rules.is_brief(&inner);
        let [first, second] = pair.map(|k| &self.members[k]);
        let centre = first.phase() - inner.phase * levers([first.gm(), second.gm()])[0];
        let others = || {
            self.others(pair).map(|other| {
                let outer = Orbit { gm: inner.gm + other.gm(), phase: other.phase() - centre };
                (other, outer, influence(other.gm(), inner.gm))
            })
        };
        let mut guard = apocentre * if is_brief { rules.guard } else { rules.reach };
        if is_brief && self.steps > PATIENCE {
            for (_, outer, influence) in others() {
                if self.is_stable(&inner, &outer) {
                    guard = guard.min((0.7 * outer.pericentre() / influence).max(1.2 * apocentre));
                }
            }
        }
        let radius = apocentre * first.gm().max(second.gm()) / inner.gm
            + first.unit.radius().max(second.unit.radius());
        let is_clear = others().all(|(other, outer, influence)| {
            outer.distance() > CLEARANCE * (guard * influence).max(radius + other.unit.radius())
        });
        (is_clear && !inner.comes_within(first.unit.barrier(&second.unit))).then_some(guard)
    }

    /// The criterion of Mardling & Aarseth (2001). It is cautious, so a hierarchy that has long outlived
    /// it gets the benefit of the doubt.
    fn is_stable(&self, inner: &Orbit, outer: &Orbit) -> bool {
        let eccentricity = outer.eccentricity();
        let normal = |orbit: &Orbit| orbit.phase.value.cross(&orbit.phase.rate);
        let tilt = 1.0 - 0.3 * normal(inner).angle(&normal(outer)) / PI;
        let shape = (1.0 + eccentricity) / (1.0 - eccentricity).sqrt();
        let doubt = if self.steps > 10 * PATIENCE { 0.7 } else { 1.0 };
        let least = 2.8 * (outer.gm / inner.gm * shape).powf(0.4) * tilt * doubt;
        outer.pericentre() > least * inner.gm / inner.binding()
    }

    fn close(&mut self, pair: [usize; 2], guard: f64, time: f64) {
        let orbit = self.orbit(pair);
        let [second, first] = [pair[1], pair[0]].map(|k| self.members.remove(k));
        let masses = [first.gm(), second.gm()];
        let mut centre = first.place;
        centre.shift(orbit.phase * -levers(masses)[0]);
        let tide = self.tidal_binding(centre.phase.value, masses, orbit.phase.value);
        let orbit = orbit.scaled(orbit.binding() / (orbit.binding() + tide));
        let radius = orbit.apocentre() * masses[0].max(masses[1]) / orbit.gm
            + first.unit.radius().max(second.unit.radius());
        let (parts, Orbit { gm, phase }) = ([first.unit, second.unit], orbit);
        let binary = Binary { parts, gm, phase, epoch: time, radius, guard };
        self.members.push(Member { unit: Unit::Binary(Box::new(binary)), place: centre });
        self.stride = 0.0;
    }

    /// Replaces the member with its two parts, at the end of the list, if it is a binary.
    pub(super) fn open(&mut self, member: usize, time: f64) {
        let Member { unit, place: centre } = self.members.remove(member);
        let Unit::Binary(binary) = unit else {
            return self.members.push(Member { unit, place: centre });
        };
        let (closed, masses) = (binary.orbit_at(time), binary.parts.each_ref().map(Unit::gm));
        let tide = |factor: f64| {
            self.tidal_binding(centre.phase.value, masses, closed.phase.value * factor)
        };
        // Energy is taken by shrinking the orbit, and given as speed. Neither can fail, however strong the tide.
        let binding = closed.binding();
        let factor = (0..20).fold(1.0, |factor, _| binding / (binding - tide(factor).min(0.0)));
        let mut relative = closed.scaled(factor).phase;
        let speed_squared = relative.rate.norm_squared() + tide(factor).max(0.0);
        if let Some(heading) = relative.rate.try_normalize(0.0) {
            relative.rate = heading * speed_squared.sqrt();
        }
        for (unit, lever) in binary.parts.into_iter().zip(levers(masses)) {
            let mut place = centre;
            place.shift(relative * lever);
            self.members.push(Member { unit, place });
        }
        self.stride = 0.0;
    }

    /// How much more tightly the members hold a pair than a point at its `centre`, in the measure of
    /// [`Orbit::binding`].
    fn tidal_binding(&self, centre: Vector, masses: [f64; 2], separation: Vector) -> f64 {
        let levers = levers(masses);
        if -levers[0] * levers[1] < 1e-6 {
            // The energy is negligible, and rounding would be all that is found.
            return 0.0;
        }
        let deeper = |other: &Member| {
            let offset = other.phase().value - centre;
            let nearer =
                |lever: f64| 1.0 / (offset - separation * lever).norm() - 1.0 / offset.norm();
            other.gm() * (nearer(levers[1]) / levers[1] - nearer(levers[0]) / levers[0])
        };
        2.0 * self.members.iter().map(deeper).sum::<f64>()
    }
}
