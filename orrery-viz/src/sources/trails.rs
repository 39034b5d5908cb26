//! Where single bodies have been.

use std::{collections::VecDeque, f64::consts::TAU};

use orrery_core::{Vec3Span, Vector3};

use super::moment::State;

/// Unless its duration is set, a trail ends where its body's course has turned this far.
const LONGEST_TURN: f64 = 0.95 * TAU;
/// Steps are passed over until the course has turned this far, or the speed has changed by this share.
const LEAST_CHANGE: f64 = 0.02;
const MOST_KNOTS: usize = 20_000;

/// A point of a trail.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub state: State,
    /// The angle through which the course has turned since the trail began.
    turn: f64,
}

/// The recent path of one body, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    pub knots: VecDeque<Knot>,
    duration: Option<f64>,
}

impl Trail {
    pub fn extend(&mut self, state: State) {
        if let Some(kept) = self.knots.len().checked_sub(2).map(|index| self.knots[index].state)
            && is_alike(&kept, &state)
        {
            self.knots.pop_back();
        }
        let turn = |last: &Knot| last.turn + last.state.velocity.angle(&state.velocity);
        self.knots.push_back(Knot { state, turn: self.knots.back().map_or(0.0, turn) });
        while self.knots.len() > MOST_KNOTS
            || self.knots.get(1).is_some_and(|second| self.spent(second) > 1.0)
        {
            self.knots.pop_front();
        }
    }

    /// Adds a `state` that comes before all the others, unless it is whole.
    fn prepend(&mut self, state: State) {
        if self.is_whole() || self.knots[0].state.time == state.time {
            return;
        }
        if self.knots.get(1).is_some_and(|kept| is_alike(&kept.state, &state)) {
            self.knots.pop_front();
        }
        let first = self.knots[0];
        let turn = first.turn - first.state.velocity.angle(&state.velocity);
        self.knots.push_front(Knot { state, turn });
    }

    /// Whether earlier states would add nothing: it has its full length, or its body is gone.
    fn is_whole(&self) -> bool {
        self.knots.len() >= MOST_KNOTS || self.knots.front().is_none_or(|it| self.spent(it) > 1.0)
    }

    /// Whether its body has stood still, as the followed one does.
    fn is_idle(&self) -> bool {
        let is_still = |knot: &Knot| knot.state.velocity == Vector3::zeros();
        self.knots.len() > 1 && self.knots.iter().take(2).all(is_still)
    }

    /// How much of the trail's allowance lies between `knot` and the body.
    fn spent(&self, knot: &Knot) -> f64 {
        let now = self.knots.back().unwrap_or(knot);
        match self.duration {
            Some(duration) => (now.state.time - knot.state.time).abs() / duration,
            None => (now.turn - knot.turn) / LONGEST_TURN,
        }
    }

    /// How bright the trail is at `knot`, from 1 at the body to 0 or less at its end.
    pub fn strength(&self, knot: &Knot) -> f64 {
        let [first, last] = [0, self.knots.len() - 1].map(|index| self.knots[index].state.time);
        (1.0 - self.spent(knot)).min((knot.state.time - first) / (last - first))
    }
}

fn is_alike(kept: &State, state: &State) -> bool {
    (state.velocity - kept.velocity).norm() < LEAST_CHANGE * kept.velocity.norm()
}

/// The trails of the bodies that are shown singly.
pub(super) struct Trails {
    /// Each body's id, and where it was last found among the others.
    bodies: Vec<(u64, usize)>,
    trails: Vec<Trail>,
    /// Which of them the camera follows. Trails are then as seen from it.
    anchor: Option<usize>,
    /// Whether that body was still there when they were last led on.
    is_anchored: bool,
    time: Option<f64>,
}

impl Trails {
    pub fn new(ids: &[u64], duration: Option<f64>, followed: Option<u64>) -> Self {
        let ids = if duration == Some(0.0) { &[] } else { ids };
        Self {
            bodies: ids.iter().map(|&id| (id, 0)).collect(),
            trails: vec![Trail { duration, ..Trail::default() }; ids.len()],
            anchor: ids.iter().position(|&id| Some(id) == followed),
            is_anchored: false,
            time: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// The time that the trails have reached.
    pub fn time(&self) -> Option<f64> {
        self.time
    }

    /// How far back in time the longest goes.
    pub fn span(&self) -> f64 {
        let span = |trail: &Trail| Some((self.time? - trail.knots.front()?.state.time).abs());
        self.trails.iter().filter_map(span).fold(0.0, f64::max)
    }

    /// Whether none would gain by going further back.
    pub fn are_whole(&self) -> bool {
        self.trails.iter().all(|trail| trail.is_whole() || trail.is_idle())
    }

    pub fn clear(&mut self) {
        self.trails.iter_mut().for_each(|trail| trail.knots.clear());
        self.time = None;
    }

    /// Leads the trails on to where these bodies are at `time`.
    pub fn record(&mut self, time: f64, ids: &[u64], at: Vec3Span<'_>, moving: Vec3Span<'_>) {
        if self.time.replace(time) == Some(time) {
            return;
        }
        let (states, is_anchored) = self.states(time, ids, at, moving);
        // What was seen from a body that is gone does not join what is seen from now on.
        if std::mem::replace(&mut self.is_anchored, is_anchored) != is_anchored {
            self.trails.iter_mut().for_each(|trail| trail.knots.clear());
        }
        for (trail, state) in self.trails.iter_mut().zip(states) {
            state.into_iter().for_each(|state| trail.extend(state));
        }
    }

    /// Lengthens the trails backward to where these bodies were at `time`.
    pub fn record_earlier(
        &mut self,
        time: f64,
        ids: &[u64],
        at: Vec3Span<'_>,
        moving: Vec3Span<'_>,
    ) {
        let (states, _) = self.states(time, ids, at, moving);
        for (trail, state) in self.trails.iter_mut().zip(states) {
            state.into_iter().for_each(|state| trail.prepend(state));
        }
    }

    /// The state of each body that is there, and whether they are as seen from the followed one.
    fn states(
        &mut self,
        time: f64,
        ids: &[u64],
        at: Vec3Span<'_>,
        moving: Vec3Span<'_>,
    ) -> (Vec<Option<State>>, bool) {
        let locate = |(id, place): &mut (u64, usize)| {
            if ids.get(*place) != Some(id) {
                *place = ids.iter().position(|other| other == id)?;
            }
            Some(State { time, position: at.at(*place), velocity: moving.at(*place) })
        };
        let mut states = Vec::from_iter(self.bodies.iter_mut().map(locate));
        let anchor = self.anchor.and_then(|it| states[it]);
        if let Some(anchor) = anchor {
            for state in states.iter_mut().flatten() {
                state.position -= anchor.position;
                state.velocity -= anchor.velocity;
            }
        }
        (states, anchor.is_some())
    }

    /// The trail of the body with this `id`, if it has got as far as `time`.
    pub fn of(&self, id: u64, time: f64) -> Option<&Trail> {
        let index = self.bodies.iter().position(|body| body.0 == id)?;
        Some(&self.trails[index]).filter(|trail| self.time == Some(time) && trail.knots.len() > 1)
    }
}
