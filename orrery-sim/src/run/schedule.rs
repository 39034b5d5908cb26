//! When a run writes snapshots, rows of diagnostics and checkpoints.

use std::time::Duration;

use crate::{
    Bodies, Dimension, Quantity, Units,
    elements::secular_period,
    scene::{AtKey, Scene, SceneError, positive_time},
    wording::{counted, time_aside},
};

const DEFAULT_SNAPSHOTS: f64 = 100.0;
/// The outputs that show the shape of a cycle, and the numbers that planets get by default to have them.
const OUTPUTS_IN_A_CYCLE: f64 = 20.0;
const FOR_PLANETS: [f64; 10] = [DEFAULT_SNAPSHOTS, 200.0, 500.0, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5];
/// What the default snapshots may take on the disk.
const DEFAULT_BYTES: f64 = 2e9;
/// The fewest rows of diagnostics by default. One that is at no snapshot costs a force evaluation.
const DEFAULT_ROWS: f64 = 20.0;
/// The most small snapshots that by default get a file each, and a row of diagnostics each.
const MANY_OUTPUTS: f64 = 2000.0;
/// A system is small for its run if it has more snapshots than this for each body.
const SNAPSHOTS_FOR_EACH_BODY: f64 = 5.0;
const DEFAULT_CHECKPOINT_SECONDS: f64 = 300.0;
/// The most snapshots, and the most rows, that a run may ask for.
const MOST_OUTPUTS: f64 = 1e6;
/// The most fixed steps that a run may ask for, which take days even for two bodies.
const MOST_STEPS: f64 = 1e12;
/// The relative difference below which two times are one, rounded differently.
const ROUNDING: f64 = 1e-14;

/// A time at which something is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Event {
    pub time: f64,
    pub snapshot: bool,
    pub row: bool,
}

/// A run's outputs. The times in here are multiplied by `direction`, so that they always rise.
#[derive(Clone, Debug)]
pub(super) struct Schedule {
    direction: f64,
    start: f64,
    end: f64,
    every: Option<f64>,
    /// Those of `output.times` that lie strictly between the start and the end, in order.
    times: Vec<f64>,
    rows: Option<f64>,
    /// Whether the snapshots go into a trajectory.
    pub gathers: bool,
    pub checkpoint_interval: Duration,
}

impl Schedule {
    /// The schedule of a built `scene` of `count` bodies. What it leaves open is filled in.
    pub fn resolve(
        scene: &mut Scene,
        units: &Units,
        count: usize,
        notices: &mut Vec<String>,
    ) -> Result<Self, SceneError> {
        let (start, end) = span(scene, units)?;
        let direction = if end < start { -1.0 } else { 1.0 };
        let (start, end) = (direction * start, direction * end);
        let length = end - start;

        let step = positive_time("time.step", &scene.time.step, units)?;
        if let Some(steps) = step.map(|step| length / step).filter(|&steps| steps > MOST_STEPS) {
            let problem =
                format!("this asks for {steps:.1e} steps; raise it, as the most is {MOST_STEPS:e}");
            return Err(SceneError::key("time.step", problem));
        }

        let output = &mut scene.output;
        if length > 0.0 && output.every.is_none() && output.times.is_none() {
            let affordable = (DEFAULT_BYTES / snapshot_bytes(count) - 1.0).floor();
            let every = length / affordable.clamp(1.0, DEFAULT_SNAPSHOTS);
            output.every = Some(tidy(every, every).into());
        }
        let interval = |key, quantity: &Option<Quantity>| match positive_time(key, quantity, units)?
        {
            Some(step) if length / step > MOST_OUTPUTS => Err(SceneError::key(
                key,
                format!(
                    "this asks for {:.1e} outputs; raise it, as the most is a million",
                    length / step
                ),
            )),
            Some(step) if step < 100.0 * ROUNDING * start.abs().max(end.abs()) => {
                Err(SceneError::key(key, "this is lost in the rounding of the time; raise it"))
            }
            step => Ok(step),
        };
        let every = interval("output.every", &output.every)?;

        let mut times = Vec::new();
        for listed in output.times.iter().flatten() {
            let time =
                direction * listed.in_units(units, Dimension::TIME).at_key("output.times")?;
            match time {
                _ if [start, end]
                    .iter()
                    .any(|edge| (time - edge).abs() <= ROUNDING * edge.abs()) => {}
                _ if time < start && length > 0.0 => {
                    let problem = format!("the run leads away from {listed}; remove it");
                    return Err(SceneError::key("output.times", problem));
                }
                _ => times.push(time),
            }
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        if let beyond @ 1.. = times.extract_if(.., |time| !(start..end).contains(time)).count() {
            let beyond = counted(beyond, "of `output.times` lies", "of `output.times` lie");
            notices.push(format!(
                "{beyond} beyond `time.end`, and must wait for the run to be extended"
            ));
        }

        // Only a yes is recorded, so that a run that is extended far is judged again.
        let snapshots = every.map_or(0.0, |every| length / every) + times.len() as f64;
        let many = MANY_OUTPUTS.max(SNAPSHOTS_FOR_EACH_BODY * count as f64);
        if snapshots.round() > many && output.trajectory.is_none() {
            output.trajectory = Some(true);
            notices.push(format!(
                "the snapshots are gathered into trajectory.hdf5, as there are over {many}; `output.trajectory = false` gives each a file"
            ));
        }
        let gathers = output.trajectory == Some(true);

        if length > 0.0 && output.diagnostics.is_none() {
            let longest = every.unwrap_or(length).min(length);
            let parts = (DEFAULT_ROWS * longest / length - 1e-6).ceil().max(1.0);
            let thinning = ((length / longest / MANY_OUTPUTS).log10() - 1e-6).ceil().max(0.0);
            let step = longest / parts * if gathers { 10f64.powf(thinning) } else { 1.0 };
            output.diagnostics = Some(tidy(step, step).into());
        }
        let rows = interval("output.diagnostics", &output.diagnostics)?;

        output.checkpoint.get_or_insert(DEFAULT_CHECKPOINT_SECONDS.into());
        let seconds = positive_time("output.checkpoint", &output.checkpoint, &Units::SI)?;
        let checkpoint_interval =
            seconds.and_then(|s| Duration::try_from_secs_f64(s).ok()).unwrap_or(Duration::MAX);
        Ok(Self { direction, start, end, every, times, rows, gathers, checkpoint_interval })
    }

    /// The time at which the run ends.
    pub fn end(&self) -> f64 {
        self.direction * self.end
    }

    /// The share of the run that is done at `time`.
    pub fn fraction(&self, time: f64) -> f64 {
        let length = self.end - self.start;
        if length > 0.0 { (self.direction * time - self.start) / length } else { 1.0 }
    }

    /// The event that follows the one at `last`, or else the first.
    pub fn after(&self, last: Option<f64>) -> Option<Event> {
        let event = |time: f64, snapshot, row| {
            Some(Event { time: self.direction * time + 0.0, snapshot, row })
        };
        let last = match last.map(|time| self.direction * time) {
            None => return event(self.start, true, true),
            Some(last) if last >= self.end => return None,
            Some(last) => last,
        };
        let listed = self.times.get(self.times.partition_point(|&time| time <= last));
        let listed = listed.copied().unwrap_or(self.end);
        let [(regular, regular_slack), (row, row_slack)] =
            [self.every, self.rows].map(|interval| self.tick_after(last, interval));
        // Of times that all but coincide, the one that the user spelt out is kept.
        let (time, snapshot) = if listed <= (regular + regular_slack).min(row + row_slack) {
            (listed, true)
        } else if regular <= row + row_slack {
            (regular, true)
        } else {
            (row, false)
        };
        event(time, snapshot, time == self.end || row <= time + row_slack)
    }

    /// The next whole number of intervals from the start, and how far off a time may be and count as it.
    fn tick_after(&self, last: f64, interval: Option<f64>) -> (f64, f64) {
        let Some(interval) = interval else { return (f64::INFINITY, 0.0) };
        let slack = 1e-6 * interval + ROUNDING * self.start.abs().max(last.abs());
        let offset = (((last - self.start + slack) / interval).floor() + 1.0) * interval;
        (tidy(self.start + offset, self.start.abs().max(offset)), slack)
    }

    /// About what the snapshots of `count` bodies after `time` take on the disk.
    pub fn bytes_after(&self, time: f64, count: usize) -> f64 {
        let time = self.direction * time;
        let regular = self.every.map_or(0.0, |every| (self.end - time) / every);
        let listed = self.times.iter().filter(|&&listed| listed > time).count();
        // While a trajectory is joined, its segments are there too.
        let gathered = 2.0 * ((1 + 6 * count) * size_of::<f64>()) as f64;
        (regular + listed as f64 + 2.0)
            * if self.gathers { gathered } else { snapshot_bytes(count) }
    }
}

/// Gives a built `scene` that leaves its outputs open enough of them to follow the cycles of its
/// planets' elements. With too few, a quick cycle looks like a slow one.
pub(super) fn follow_cycles(
    scene: &mut Scene,
    units: &Units,
    bodies: &Bodies,
) -> Result<Option<String>, SceneError> {
    let ((start, end), output) = (span(scene, units)?, &mut scene.output);
    let is_open =
        output.every.is_none() && output.times.is_none() && output.trajectory != Some(false);
    let (length, [.., most]) = ((end - start).abs(), FOR_PLANETS);
    let needed = secular_period(bodies, units.g()).map(|cycle| OUTPUTS_IN_A_CYCLE * length / cycle);
    Ok(needed.filter(|&needed| is_open && needed > DEFAULT_SNAPSHOTS).map(|needed| {
        let count = FOR_PLANETS.into_iter().find(|&count| count >= needed).unwrap_or(most);
        output.every = Some(tidy(length / count, length / count).into());
        output.trajectory = Some(true);
        format!("the orbits change in cycles, so {count} outputs are gathered into trajectory.hdf5")
    }))
}

/// The start and the end of a built scene.
pub(super) fn span(scene: &Scene, units: &Units) -> Result<(f64, f64), SceneError> {
    let time = |key, time: &Option<Quantity>, hint: &str| {
        let missing =
            format!("a run needs this time; add --set {key}=TIME, or put it in the scene{hint}");
        time.as_ref().ok_or(missing).at_key(key)?.in_units(units, Dimension::TIME).at_key(key)
    };
    let start = time("time.start", &scene.time.start, "")?;
    let hint = if start == 0.0 {
        String::new()
    } else {
        format!(". It starts at {start}{}", time_aside(start, Some(*units)))
    };
    Ok((start, time("time.end", &scene.time.end, &hint)?))
}

fn snapshot_bytes(count: usize) -> f64 {
    const HEADERS: f64 = 2e4;
    HEADERS + count as f64 * Bodies::BYTES_EACH as f64
}

/// The short decimal that `value` misses only by the rounding of terms as large as `size`, if there
/// is one: three tenths is to be 0.3, not 0.30000000000000004.
fn tidy(value: f64, size: f64) -> f64 {
    let decimals = (11.0 - size.log10().floor()).clamp(0.0, 330.0) as usize;
    let short = format!("{value:.decimals$}").parse().unwrap_or(value);
    if f64::abs(short - value) <= 4.0 * f64::EPSILON * size { short } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_snapshots_of_a_large_run_stay_under_two_gigabytes() {
        // At 75 bytes a body, 26 snapshots of a million fit. The start and the end are always taken.
        for (count, expected) in [(1000, 101), (1_000_000, 26), (100_000_000, 2)] {
            let mut scene: Scene = "time = { start = 0, end = 3 }".parse().unwrap();
            let schedule =
                Schedule::resolve(&mut scene, &Units::NBODY, count, &mut vec![]).unwrap();
            let events =
                std::iter::successors(schedule.after(None), |e| schedule.after(Some(e.time)));
            assert_eq!(events.filter(|event| event.snapshot).count(), expected);
        }
    }
}
