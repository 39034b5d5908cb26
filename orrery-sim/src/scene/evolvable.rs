//! Which files' bodies can be evolved, alone and together.

use std::path::Path;

use super::{Scene, SceneError, part::Part};
use crate::{Dimension, Units, io::Header};

/// How far, as a share of its Julian date, the end of a run may lie from an epoch of Horizons and
/// still be taken for a date. That is about a thousand years.
const NEAR_DATE: f64 = 0.15;

/// Checks that the bodies of the file with this `header` lie in empty, static space.
///
/// `isolated` is the key `isolated` of the entry at `key`, which vouches for a file that has no flag.
pub(super) fn ensure_isolated(
    path: &Path,
    header: &Header,
    key: &str,
    isolated: Option<bool>,
) -> Result<(), SceneError> {
    let kind = if header.cosmological {
        "is cosmological, with comoving coordinates"
    } else if header.periodic || isolated == Some(false) {
        "fills a periodic box"
    } else if header.fills_a_cube && isolated.is_none() {
        return Err(SceneError::unusable(
            path,
            format!(
                "the bodies fill a cube, so this is probably a periodic or comoving box, which tipsy has no flag for and Orrery cannot evolve; if they are alone in space, add --set {key}.isolated=true"
            ),
        ));
    } else {
        return Ok(());
    };
    let why = format!(
        "the snapshot {kind}, and Orrery computes gravity only for isolated systems; it can still be inspected, converted and drawn"
    );
    Err(SceneError::unusable(path, why))
}

impl Scene {
    /// Checks that the tables from Horizons agree, and that `time.end` is on their clock. Returns
    /// the start, if that is their Julian date.
    pub(super) fn check_ephemerides(
        &self,
        parts: &[Part],
        units: &Units,
    ) -> Result<Option<f64>, SceneError> {
        let files = parts.iter().filter_map(|part| part.file.as_ref());
        let tables =
            Vec::from_iter(files.filter_map(|(path, header)| {
                Some((path, header.ephemeris.as_ref()?, header.time?))
            }));
        let Some(&(_, first, start)) = tables.first() else { return Ok(None) };
        for (path, ephemeris, _) in tables {
            let seen = "these states are corrected for the travel of light; ask Horizons for geometric ones (VEC_CORR=NONE)";
            let why =
                first.disagreement(ephemeris).or((!ephemeris.geometric).then(|| seen.to_owned()));
            why.map_or(Ok(()), |why| Err(SceneError::unusable(path, why)))?;
        }
        let end = self.time.end.as_ref().and_then(|end| end.in_units(units, Dimension::TIME).ok());
        if self.time.start.is_none() && end.is_some_and(|end| (end / start - 1.0).abs() > NEAR_DATE)
        {
            let date = first.julian_date;
            return Err(SceneError::key(
                "time.end",
                format!(
                    "the bodies are at Julian date {date}, which is time {start} in the scene's units, and this is far from that; add --set time.start=0 if it is a duration, or --set time.start={start} if it is a date"
                ),
            ));
        }
        Ok(self.time.start.is_none().then_some(start))
    }
}
