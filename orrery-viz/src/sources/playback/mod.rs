//! A source at any time.

mod leading;

use std::{
    collections::VecDeque,
    ops::{ControlFlow, RangeInclusive},
    sync::Arc,
};

use orrery_sim::{Settings, Simulation};

use self::leading::TRAIL_STEPS;
use super::{
    FEW, Source, SourceError, StarField, camera::Followed, light::Palette, moment::Moment,
    rehearsal::thinned, tables::Between, trails::Trails,
};

/// How many snapshots the rehearsal of a crowd keeps, and that of a few bodies.
const REHEARSED: [usize; 2] = [24, 256];

const INTEGRATED: &str = "the bodies turn over an eighth of an orbit between snapshots, so they were integrated on from the earlier one; `look.between=interpolate` is quicker and less true";
const STEPPED: &str = "the snapshots are too far apart to follow the orbits, and have no scene to integrate by, so the nearest is shown; for fluid motion, run with a smaller `output.every`";
const ENDLESS: &str =
    "the scene has no `time.end`, so it lasts for about ten turns of a typical body";
const LOST: &str = "the body that the camera follows merges or escapes; from then on it follows the centre of mass";

type Watch = Box<dyn FnMut(f64) -> ControlFlow<()> + Send>;

/// How the bodies get from a snapshot to a time before the next.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Interpolate,
    Integrate,
    Step,
}

/// Turns a [`Source`] into light, holding no more than two of its snapshots besides the first.
pub struct Playback {
    pub(super) source: Source,
    pub(super) palette: Palette,
    pub(super) followed: Option<Followed>,
    recent: VecDeque<(usize, Arc<Moment>)>,
    /// The way on from the snapshot that was last asked about.
    way: Option<(usize, Way)>,
    /// Found when it is first needed.
    physics: Option<Option<Settings>>,
    /// With the snapshot from which it started.
    pub(super) simulation: Option<(usize, Simulation)>,
    trails: Trails,
    watch: Watch,
    notices: Vec<String>,
}

impl Playback {
    /// Chooses which bodies are seen, and their colours.
    pub fn new(source: Source) -> Result<Self, SourceError> {
        let (palette, first) = Palette::new(&source)?;
        let followed = Followed::of(&source, &first.bodies)?;
        let anchor = followed.as_ref().and_then(Followed::body);
        Ok(Self {
            trails: Trails::new(&palette.individual_ids(), source.look.trail, anchor),
            notices: source.notices().to_vec(),
            recent: [(0, Arc::new(first))].into(),
            way: None,
            physics: None,
            simulation: None,
            watch: Box::new(|_| ControlFlow::Continue(())),
            source,
            palette,
            followed,
        })
    }

    /// Has `watch` called with the time after each step of a simulation. If it breaks, the call that
    /// is under way ends with [`SourceError::Stopped`].
    pub fn watch(&mut self, watch: impl FnMut(f64) -> ControlFlow<()> + Send + 'static) {
        self.watch = Box::new(watch);
    }

    /// What is being shown.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The number of bodies that are seen at the start.
    pub fn count(&self) -> usize {
        self.palette.len()
    }

    /// The source's notices, and how the times so far were reached if not by interpolation.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The bodies at `time`. Between snapshots they are interpolated, or integrated where that would
    /// be untrue; if neither can be done they are the nearest snapshot's, as the field's time tells.
    /// It is quickest to ask for times in their order.
    pub fn at(&mut self, time: f64) -> Result<Arc<StarField>, SourceError> {
        let moment = self.moment(time)?;
        Ok(Arc::new(self.paint(moment)))
    }

    /// Changes keys of `[look]`, as in `look.colour=speed`, and keeps any simulation where it is. After
    /// an error the look is as it was.
    #[cfg(feature = "viewer")]
    pub(super) fn restyle(&mut self, settings: &[&str]) -> Result<(), SourceError> {
        use super::tables::{self, Look};

        let mut tables = self.source.tables.clone();
        tables::apply(&mut tables, settings)?;
        let look = Look::read(&tables, self.source.units())?;
        let look = Look { between: self.source.look.between, ..look };
        let before = std::mem::replace(&mut self.source.look, look);
        let (palette, first) =
            Palette::new(&self.source).inspect_err(|_| self.source.look = before.clone())?;
        let (ids, trail) = (palette.individual_ids(), self.source.look.trail);
        if (&ids, trail) != (&self.palette.individual_ids(), before.trail) {
            self.trails = Trails::new(&ids, trail, self.followed.as_ref().and_then(Followed::body));
            if let Some((_, simulation)) = &self.simulation {
                let (time, now) = (simulation.time(), simulation.bodies());
                self.trails.record(time, now.ids(), now.positions(), now.velocities());
            }
        }
        (self.source.tables, self.palette) = (tables, palette);
        self.recent = [(0, Arc::new(first))].into();
        Ok(())
    }

    pub(super) fn paint(&self, moment: Arc<Moment>) -> StarField {
        let followed = self.followed.as_ref().map(|followed| followed.state(&moment));
        self.palette.paint(moment, &self.trails, followed)
    }

    pub(super) fn moment(&mut self, time: f64) -> Result<Arc<Moment>, SourceError> {
        let (mut index, mut share) = self.source.locate(time)?;
        let way = if share == 0.0 { None } else { Some(self.way_from(index)?) };
        if way == Some(Way::Step) {
            (index, share) = (index + usize::from(share > 0.5), 0.0);
        }
        self.lead_trails_to(index, if share == 0.0 { self.source.times()[index] } else { time })?;
        let moment = match way {
            None | Some(Way::Step) => self.snapshot(index)?,
            Some(Way::Integrate) => Arc::new(self.integrate(index, time)?),
            Some(Way::Interpolate) => {
                Arc::new(self.snapshot(index)?.toward(&*self.snapshot(index + 1)?, share))
            }
        };
        let notice = match way {
            Some(Way::Integrate) if !self.source.is_scene() => Some(INTEGRATED),
            Some(Way::Integrate) if self.source.is_endless() => Some(ENDLESS),
            Some(Way::Step) if self.source.look.between == Between::Auto => Some(STEPPED),
            _ => None,
        };
        let followed = self.followed.as_ref().and_then(Followed::body);
        let loss = followed.filter(|&id| moment.find(id, 0).is_none()).map(|_| LOST);
        for notice in notice.into_iter().chain(loss) {
            if !self.notices.iter().any(|known| known == notice) {
                self.notices.push(notice.to_owned());
            }
        }
        self.record(&moment);
        Ok(moment)
    }

    pub(super) fn snapshot(&mut self, index: usize) -> Result<Arc<Moment>, SourceError> {
        let held = self.recent.iter().position(|(held, _)| *held == index);
        let moment = match held.and_then(|place| self.recent.remove(place)) {
            Some((_, moment)) => moment,
            None => {
                self.recent.truncate(1);
                let visible = self.palette.visible(self.source.bodies(index)?);
                Arc::new(Moment::new(self.source.times()[index], visible))
            }
        };
        self.recent.push_front((index, moment.clone()));
        Ok(moment)
    }

    fn way_from(&mut self, index: usize) -> Result<Way, SourceError> {
        let way = match (self.way, self.source.look.between) {
            (Some((known, way)), _) if known == index => way,
            _ if self.source.is_scene() => Way::Integrate,
            (_, Between::Interpolate) => Way::Interpolate,
            (_, Between::Nearest) => Way::Step,
            _ if self.snapshot(index)?.leads_smoothly_to(&*self.snapshot(index + 1)?) => {
                Way::Interpolate
            }
            _ if self.physics()?.is_some() => Way::Integrate,
            _ => Way::Step,
        };
        self.way = Some((index, way));
        Ok(way)
    }

    fn physics(&mut self) -> Result<Option<Settings>, SourceError> {
        let physics = self.physics.take().map_or_else(|| self.source.physics(), Ok)?;
        Ok(self.physics.insert(physics).clone())
    }

    /// Whether `time` comes before `other` as the source plays.
    pub(super) fn precedes(&self, time: f64, other: f64) -> bool {
        let (start, end) = self.source.span().into_inner();
        (other - time) * (end - start).signum() > 0.0
    }

    /// The bodies at `time`, integrated on from the snapshot at `index`.
    fn integrate(&mut self, index: usize, time: f64) -> Result<Moment, SourceError> {
        let mut simulation = match self.simulation.take() {
            Some((from, held)) if from == index && !self.precedes(time, held.time()) => held,
            _ => {
                let start = self.source.times()[index];
                let settings = Settings { start, ..self.physics()?.unwrap_or_default() };
                let bodies = Arc::unwrap_or_clone(self.source.bodies(index)?);
                Simulation::new(bodies, *self.source.units(), settings)?
            }
        };
        let (trails, steps) =
            (Some(&mut self.trails).filter(|it| !it.is_empty()), simulation.steps());
        let mut outcome = advance(&mut simulation, time, &mut self.watch, trails);
        if !self.trails.is_empty() && simulation.steps() - steps > TRAIL_STEPS {
            outcome = outcome.and_then(|()| self.retrace(index, Some(&simulation)).map(drop));
            if outcome.is_err() {
                let now = simulation.bodies();
                self.trails.clear();
                self.trails.record(simulation.time(), now.ids(), now.positions(), now.velocities());
            }
        }
        let moment =
            outcome.map(|()| Moment::new(time, self.palette.copy_visible(simulation.bodies())));
        if matches!(moment, Ok(_) | Err(SourceError::Stopped)) {
            self.simulation = Some((index, simulation));
        }
        moment
    }

    fn record(&mut self, Moment { time, bodies, .. }: &Moment) {
        self.trails.record(*time, bodies.ids(), bodies.positions(), bodies.velocities());
    }

    /// A small copy of a scene, simulated through `times`.
    pub(super) fn rehearse(&mut self, times: &RangeInclusive<f64>) -> Result<Self, SourceError> {
        let kept = Vec::from_iter(self.followed.iter().flat_map(Followed::bodies));
        let cast = thinned(&*self.source.bodies(0)?, &kept);
        let settings = self.physics()?.unwrap_or_default();
        let mut simulation = Simulation::new(cast.clone(), *self.source.units(), settings)?;
        let count = REHEARSED[usize::from(self.count() <= FEW)];
        let (mut later, mut kept_times) = (Vec::new(), vec![self.source.start()]);
        for share in (0..=count).map(|step| step as f64 / count as f64) {
            let time = times.start() * (1.0 - share) + times.end() * share;
            if time != simulation.time() {
                advance(&mut simulation, time, &mut self.watch, None)?;
                later.push(simulation.bodies().clone().into());
                kept_times.push(time);
            }
        }
        Self::new(self.source.recast(cast, later, kept_times))
    }
}

/// It records no more than [`TRAIL_STEPS`] in the `trails`.
fn advance(
    simulation: &mut Simulation,
    time: f64,
    watch: &mut Watch,
    mut trails: Option<&mut Trails>,
) -> Result<(), SourceError> {
    let (mut flow, last) = (ControlFlow::Continue(()), simulation.steps() + TRAIL_STEPS);
    simulation.advance_watching(time, |step| {
        if let Some(trails) = trails.as_mut().filter(|_| step.number() <= last) {
            let [positions, velocities] = step.phase_space();
            trails.record(step.time(), step.ids(), positions.span(), velocities.span());
        }
        flow = watch(step.time());
        flow
    })?;
    flow.continue_value().ok_or(SourceError::Stopped)
}
