//! Handing bodies back in the very form of the file that they came from.

use std::{collections::HashMap, fs::File, path::Path};

use super::{
    ConvertOptions, Error, Format, Problem, Snapshot, convert::ensure_writable, create_atomically,
    error::InFile, format::WRITTEN, losses, read, read::opener,
};
use crate::{Bodies, Units};

/// The relative difference up to which two masses are one, after single precision or a change of units.
const SAME_MASS: f64 = 1e-6;

/// Writes to `output` a copy of `original` that has the positions, the velocities and the time of `input`.
///
/// All else stays as it is, to the byte: the header, the types, the ids, the precision, and what Orrery
/// does not read. `original` is one GADGET, AREPO, SWIFT, tipsy or NEMO file, and `input` must have its bodies.
/// `output` may have any extension but that of another format.
/// The `units` of the options are those of an original that states none. Returns notices for the user.
pub fn convert_like(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    original: impl AsRef<Path>,
    options: ConvertOptions,
) -> Result<Vec<String>, Error> {
    let (input, output, original) = (input.as_ref(), output.as_ref(), original.as_ref());
    ensure_writable(output, &[input, original], options.overwrite)?;
    hand_back(read(input)?, input, output, original, options.units)
}

/// As [`convert_like`], for a `snapshot` that is in memory.
pub fn write_like(
    output: impl AsRef<Path>,
    snapshot: Snapshot,
    original: impl AsRef<Path>,
    options: ConvertOptions,
) -> Result<Vec<String>, Error> {
    let (output, original) = (output.as_ref(), original.as_ref());
    ensure_writable(output, &[original], options.overwrite)?;
    hand_back(snapshot, output, output, original, options.units)
}

/// What is wrong with the `snapshot` is told of the file `input`.
fn hand_back(
    mut snapshot: Snapshot,
    input: &Path,
    output: &Path,
    original: &Path,
    units: Option<Units>,
) -> Result<Vec<String>, Error> {
    let format = Format::of_content(original).in_file(original)?;
    let open = opener(format);
    let part = open.ok_or_else(unlike).and_then(|open| open(original, None)).in_file(original)?;
    if part.files > 1 || part.header.epochs > Some(1) || part.header.cosmological {
        return Err(Error::new(original, unlike()));
    }
    if let Some(named) = Format::named_by(output).filter(|&named| named != format) {
        let why = format!(
            "the extension says {named}, but a copy of {} is {format}; end the name in .{format}, or leave out --like",
            original.display()
        );
        return Err(Error::new(output, Problem::Unsupported(why)));
    }
    let mut model = read(original)?;
    model.assume_units(units).in_file(original)?;
    if let Some(units) = model.header.units {
        snapshot.express_in(units).in_file(input)?;
    }
    let Snapshot { header, bodies, mut notices } = snapshot;
    let bodies = in_order_of(&model.bodies, &bodies).in_file(input)?;
    losses::motion(&bodies).try_for_each(losses::ensure_single_holds).in_file(input)?;
    create_atomically(output, |draft| {
        // `fs::copy` would pass on the permissions of an original that is read-only.
        std::io::copy(&mut File::open(original)?, &mut File::create(draft)?)?;
        part.rows.replace_motion(draft, header.time, &bodies)
    })
    .map_err(|problem| match problem {
        Problem::Unsupported(_) => Error::new(original, problem),
        _ => Error::new(output, problem),
    })?;
    notices.push(format!(
        "{}: only the positions, the velocities and the time are new; any potentials or gas properties are those of {}",
        output.display(),
        original.display()
    ));
    Ok(notices)
}

/// Why a file cannot be the original.
pub(super) fn unlike() -> Problem {
    unfit(
        "--like takes a GADGET, AREPO, SWIFT, tipsy or NEMO snapshot that is one file, of one time and not comoving",
    )
}

/// An original that is of no use for this reason, with what to do instead.
pub(super) fn unfit(why: &str) -> Problem {
    Problem::Unsupported(format!("{why}; convert without --like, to a name that ends in {WRITTEN}"))
}

/// The `bodies`, which must be those of `model`, in its order.
fn in_order_of(model: &Bodies, bodies: &Bodies) -> Result<Bodies, Problem> {
    let differ = |how: String| {
        Problem::Unsupported(format!(
            "{how}; give the file that these bodies came from, or leave out --like"
        ))
    };
    let (count, expected) = (bodies.len(), model.len());
    if count != expected {
        return Err(differ(format!(
            "there are {count} bodies here, and {expected} in the original"
        )));
    }
    let places: HashMap<u64, usize> = bodies.ids().iter().copied().zip(0..).collect();
    let place = |(id, &expected): (&u64, &f64)| {
        let &place = places.get(id).ok_or_else(|| differ(format!("no body has the id {id}")))?;
        let mass = bodies.masses()[place];
        if (mass - expected).abs() <= SAME_MASS * expected {
            return Ok(place);
        }
        Err(differ(format!(
            "body {id} weighs {mass:e} here, and {expected:e} in the original, whose units --set units=NAME states"
        )))
    };
    let order: Result<Vec<_>, _> = model.ids().iter().zip(model.masses()).map(place).collect();
    Ok(bodies.select(&order?))
}
