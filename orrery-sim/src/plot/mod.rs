//! One labelled sheet of figures for a snapshot or a run, as PNG or SVG, and its numbers as CSV.
//!
//! `docs/analysis.md` says what the panels show.
//!
//! ```no_run
//! use orrery_sim::plot::{Options, Sheet};
//!
//! let sheet = Sheet::of("cluster", &Options::default(), &|_| {})?;
//! sheet.write("cluster.png", false)?;
//! # Ok::<(), orrery_sim::io::Error>(())
//! ```

mod collapse;
mod conservation;
mod elements;
mod figure;
mod history;
mod measure;
mod orbits;
mod output;
mod paths;
mod pictures;
mod profiles;
mod remnant;
mod table;

use std::{
    cell::RefCell,
    ops::Range,
    path::{Path, PathBuf},
};

use figure::{Figure, Scale, colour};
use measure::{Kind, SheetUnits};
pub use output::ensure_writable;
use profiles::Profiles;
use table::Table;

use crate::{
    Units,
    analysis::{Binary, Part, Subject},
    elements::Frame,
    io::{Error, Outputs, Problem, RunFolder, Snapshot},
    wording::counted,
};

/// The choices for a [`Sheet`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// The units of a file that states none.
    pub units: Option<Units>,
    /// What orbital elements refer to.
    pub frame: Frame,
}

/// The figures of a snapshot or a run, and the numbers in them.
pub struct Sheet {
    draft: Draft,
    input: PathBuf,
}

/// A sheet while its sections are added.
struct Draft {
    figure: Figure,
    tables: Vec<Table>,
    units: SheetUnits,
    /// The scale of every axis of time.
    span: Scale,
    notices: Vec<String>,
}

/// What a sheet is made from.
struct Source<'a> {
    outputs: Outputs,
    subject: Subject,
    first: Snapshot,
    last: Snapshot,
    /// The indices from `first` to `last`, which are the ends of what can be read.
    span: Range<usize>,
    /// What is missing or damaged.
    notices: RefCell<Vec<String>>,
    progress: &'a dyn Fn(f64),
}

impl Sheet {
    /// Measures the snapshot, trajectory or run's folder at `path`. `progress` is told what share of
    /// the outputs is done.
    pub fn of(
        path: impl AsRef<Path>,
        options: &Options,
        progress: &dyn Fn(f64),
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let source = Source::open(path, options.units, progress)?;
        let subject = &source.subject;
        let mut draft = Draft::new(path, &source);
        draft.notices.extend_from_slice(&subject.notices);
        if !subject.followed.is_empty() {
            orbits::add(&mut draft, &source, options.frame);
        } else {
            if subject.parts.len() > 1 && !source.first.header.periodic {
                let legend =
                    subject.parts.iter().zip(0..).map(|(part, i)| (subject.name(*part), colour(i)));
                draft.figure.legend.extend(legend);
            }
            match source.is_run() {
                true => history::add(&mut draft, &source),
                false => {
                    Profiles::of(&source.last, subject, None).add_all(&mut draft, &source.last)
                }
            }
            if !source.last.header.periodic {
                let remnant = remnant::measure(&mut draft, &source.last, subject);
                draft.figure.sections.insert(1, remnant);
            }
        }
        if source.is_run() && path.is_dir() {
            let ends = [&source.first.bodies, &source.last.bodies];
            conservation::add(
                &mut draft,
                &RunFolder::new(path).diagnostics_path(),
                ends,
                !subject.fields.is_empty(),
            );
        } else if source.is_run() {
            draft
                .notices
                .push("conservation is left out; plot the run's folder to see it".to_owned());
        }
        draft.notices.append(&mut source.notices.take());
        Ok(Self { draft, input: path.to_owned() })
    }

    /// Leaves only the panels that have one of these `titles` or, if none has it, that have it in their
    /// own, in any letter case and perhaps in the singular. With no titles, all stay. The numbers always do.
    pub fn keep_panels(&mut self, titles: &[impl AsRef<str>]) -> Result<(), Error> {
        if titles.is_empty() {
            return Ok(());
        }
        let figure = &mut self.draft.figure;
        let empty = figure.keep(titles).map_err(|title| {
            let known = figure.titles().join("; ");
            let why = format!("the sheet has no panel `{title}`; choose from: {known}");
            Error::new(&self.input, Problem::Unsupported(why))
        })?;
        let left_out =
            |title| format!("the panel `{title}` is left out, as it has nothing to show");
        self.draft.notices.extend(empty.into_iter().map(left_out));
        Ok(())
    }

    /// What the reader assumed and what was left out, to be shown to the user.
    pub fn notices(&self) -> &[String] {
        &self.draft.notices
    }
}

impl<'a> Source<'a> {
    fn open(path: &Path, units: Option<Units>, progress: &'a dyn Fn(f64)) -> Result<Self, Error> {
        let outputs = Outputs::salvage(path)?;
        let mut notices = outputs.notices();
        let (start, mut first) =
            outputs.first_sound(0..outputs.len(), Outputs::read, &mut notices)?;
        first.assume_units(units).map_err(|problem| Error::new(path, problem))?;
        first.bodies.validate().map_err(|problem| Error::new(path, problem))?;
        let mut subject = Subject::of(&mut first);
        if subject.parts.is_empty() {
            subject.parts.push(Part::All);
        }
        let later = (start + 1..outputs.len()).rev();
        let (end, last) = match outputs.first_sound(later, Outputs::read, &mut notices) {
            Ok((end, mut last)) => {
                subject.prepare(&mut last);
                (end, last)
            }
            Err(_) => (start, first.clone()),
        };
        Ok(Self {
            outputs,
            subject,
            first,
            last,
            span: start..end + 1,
            notices: notices.into(),
            progress,
        })
    }

    fn is_run(&self) -> bool {
        self.span.len() > 1
    }

    /// Calls `visit` with each output that can be read, its place in the span, and its binaries.
    fn for_each(&self, mut visit: impl FnMut(usize, &Snapshot, &[Binary])) {
        visit(0, &self.first, &self.subject.binaries);
        for (place, index) in self.span.clone().enumerate().skip(1) {
            (self.progress)(place as f64 / self.span.len() as f64);
            let read =
                self.outputs.first_sound([index], Outputs::read, &mut self.notices.borrow_mut());
            if let Ok((_, mut output)) = read {
                let binaries = self.subject.prepare(&mut output);
                visit(place, &output, &binaries);
            }
        }
    }
}

impl Draft {
    fn new(path: &Path, source: &Source<'_>) -> Self {
        let Snapshot { header, bodies, notices } = &source.first;
        let [start, end] = [header.time, source.last.header.time].map(|time| time.unwrap_or(0.0));
        let centre = bodies.centre_of_mass();
        let distances = bodies.positions().iter().map(|at| (at - centre).norm());
        let size = distances.sum::<f64>() / bodies.len() as f64;
        let units =
            SheetUnits::new(header, size, if start == end { end } else { end - start }.abs());

        let mut facts = vec![counted(bodies.len(), "body", "bodies")];
        facts.push(format!("total mass {}", units.text(bodies.total_mass(), Kind::Mass)));
        let [from, to] = [start, end].map(|time| units.text(time, Kind::Time));
        if let Some(ephemeris) = &header.ephemeris {
            facts.push(format!("Julian date {}", ephemeris.julian_date));
        } else if let Some(cosmology) = header.cosmology {
            let [a, z] = [cosmology.scale_factor, cosmology.redshift()]
                .map(|it| (1e3 * it).round() / 1e3 + 0.0);
            facts.push(format!("a = {a}, z = {z}"));
        } else if source.is_run() {
            facts.push(format!("{} outputs from t = {from} to {to}", source.span.len()));
        } else if header.time.is_some() {
            facts.push(format!("{} = {to}", if header.cosmological { "a" } else { "t" }));
        }
        facts.extend(match header.units {
            _ if header.cosmological => {
                Some("comoving coordinates, in the file's own units".to_owned())
            }
            None => Some("the file states no units".to_owned()),
            Some(units) if units.scale().is_none() => {
                Some(format!("N-body units, G = {}", units.g()))
            }
            Some(_) => None,
        });
        let name = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let title = name.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        let figure = Figure { title, subtitle: facts.join("  ·  "), ..Figure::default() };
        let span = [start.min(end), start.max(end)].map(|time| time / units.unit(Kind::Time).1);
        Self {
            figure,
            tables: Vec::new(),
            units,
            span: Scale::Fixed(span),
            notices: notices.clone(),
        }
    }
}
