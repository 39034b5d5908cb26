//! From a snapshot, a run or a scene to what the renderer takes.
//!
//! A [`Source`] opens the files and checks their `[camera]` and `[look]` tables. A [`Playback`] gives
//! its bodies at any time as a [`StarField`], with colours and sizes. A [`Shot`] chooses the camera and
//! the exposure for a stretch of time, and makes each field a [`Frame`], which is ready to draw.
//!
//! A [`FieldSource`] does the same for one of the [`fields`](crate::fields), which need no bodies.

mod camera;
mod captions;
mod error;
mod exposure;
mod field;
mod frame;
mod kin;
mod lettering;
mod light;
mod moment;
mod playback;
mod png;
mod rehearsal;
mod shot;
mod source;
mod star_field;
mod style;
mod tables;
mod threads;
mod trails;
#[cfg(feature = "viewer")]
pub(crate) mod watch;

use crate::{neighbour_sizes, smoothstep};
pub use captions::{Captions, ColourBar, Label, ScaleBar};
pub use error::SourceError;
pub use field::{FieldFrame, FieldSource, view_settings};
pub use frame::Frame;
pub use lettering::Lettering;
#[cfg(feature = "commits")]
pub(crate) use light::Dice;
pub use light::{ColourMap, ColourScale};
use orrery_core::{Vec3Span, Vector3};
pub use playback::Playback;
pub use png::{Level, write_png};
use rayon::prelude::*;
pub use shot::Shot;
pub use source::Source;
pub use star_field::StarField;
#[cfg(feature = "schema")]
pub use tables::scene_schema;
pub use threads::limit_threads;

/// Up to this many bodies are individuals, such as planets, each of which must be seen.
const FEW: usize = 64;

/// The value that a `share` of the `values` lie at or below. It reorders them; none gives 0.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

/// The median along each axis, which no outlier can sway.
fn median_point(points: impl Iterator<Item = Vector3<f64>> + Clone) -> Vector3<f64> {
    let along = |axis: usize| Vec::from_iter(points.clone().map(|point| point[axis]));
    Vector3::from_fn(|axis, _| quantile(&mut along(axis), 0.5))
}

/// Each value's place in rising order, from 0.
fn ranks(values: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(values.iter().copied().zip(0..));
    order.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(usize::cmp(&a.1, &b.1)));
    let mut ranks = vec![0; values.len()];
    order.into_iter().enumerate().for_each(|(rank, (_, index))| ranks[index] = rank);
    ranks
}

/// Up to about `most` of the `positions`, evenly spread through their list.
fn sample(positions: Vec3Span<'_>, most: usize) -> impl Iterator<Item = Vector3<f64>> + Clone {
    (0..positions.len()).step_by(positions.len() / most + 1).map(move |index| positions.at(index))
}

/// Up to `most` numbers spread evenly over `range`, both ends included.
fn spread(
    range: std::ops::RangeInclusive<usize>,
    most: usize,
) -> impl Iterator<Item = usize> + Clone {
    let (first, span) = (*range.start(), range.end() - range.start());
    let steps = span.min(most - 1);
    (0..=steps).map(move |step| first + step * span / steps.max(1))
}
