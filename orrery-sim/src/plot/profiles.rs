//! The profiles of a system of many bodies at one time.

use std::cmp::Ordering;

use super::{
    Draft,
    figure::{Colour, INK, Panel, Scale, Style, colour},
    measure::{Kind, Measure, SheetUnits, TIME},
    pictures::Picture,
    table::{Chart, Table},
};
use crate::{
    analysis::{Part, Population, Subject, circular_speeds},
    io::Snapshot,
    models::Background,
};

pub const RADIUS: Measure = Measure("radius", "radius", Kind::Length);
const COUNT: Measure = Measure("count", "", Kind::Number);
const ENCLOSED_MASS: Measure = Measure("enclosed_mass", "mass", Kind::Mass);
const ENCLOSED_COUNT: Measure = Measure("enclosed_count", "tracers", Kind::Number);
const DENSITY: Measure = Measure("density", "density", Kind::MassPer(3));
const NUMBER_DENSITY: Measure = Measure("number_density", "tracers", Kind::CountPer(3));
pub const SURFACE_DENSITY: Measure = Measure("surface_density", "density", Kind::MassPer(2));
const SURFACE_NUMBER: Measure = Measure("surface_number_density", "tracers", Kind::CountPer(2));
pub const RADIAL: Measure = Measure("radial_dispersion", "dispersion", Kind::Speed);
pub const TANGENTIAL: Measure = Measure("tangential_dispersion", "", Kind::Speed);
const VERTICAL: Measure = Measure("vertical_dispersion", "", Kind::Speed);
const ANISOTROPY: Measure = Measure("anisotropy", "β", Kind::Number);
const OUTFLOW: Measure = Measure("radial_velocity", "", Kind::Speed);
pub const ROTATION: Measure = Measure("rotation", "speed", Kind::Speed);
const CIRCULAR_SPEED: Measure = Measure("circular_speed", "", Kind::Speed);
const RMS_HEIGHT: Measure = Measure("rms_height", "rms height", Kind::Length);
pub const BAR: Measure = Measure("bar_strength", "A₂", Kind::Number);
pub const BAR_NOISE: Measure = Measure("bar_noise", "", Kind::Number);
pub const AXIS_RATIOS: [Measure; 2] =
    [Measure("b_over_a", "axis ratio", Kind::Number), Measure("c_over_a", "", Kind::Number)];

pub const FROM_ZERO: Scale = Scale::Including([0.0; 2]);
const CIRCLES: u32 = 48;

pub struct Profiles {
    /// Each part's population, and whether it is a disc.
    pub populations: Vec<(Part, Population, bool)>,
    shells: Vec<Table>,
    rings: Vec<Table>,
    /// Whether the densities are of mass. Tracers among massive parts are left to the CSV file.
    has_mass: bool,
    time: f64,
    fields: Background,
}

impl Profiles {
    /// In a run, a part is a disc if it was one at the `start`.
    pub fn of(snapshot: &Snapshot, subject: &Subject, start: Option<&Self>) -> Self {
        let time = snapshot.header.time.unwrap_or(f64::NAN);
        let (populations, shells, rings) = Default::default();
        let fields = subject.background(&snapshot.header);
        let mut profiles = Self { populations, shells, rings, has_mass: false, time, fields };
        for (index, &part) in subject.parts.iter().enumerate() {
            let Some(population) = subject.population(&snapshot.bodies, part) else { continue };
            let shells = self::shells(&population, &subject.name(part), colour(index), time);
            let mut rings = Table::new("rings", subject.name(part), colour(index));
            let [.., surface_density] = densities(population.has_mass());
            let is_disc = match start {
                Some(start) => start.populations.iter().any(|it| it.0 == part && it.2),
                None => Subject::is_disc(part, &population),
            };
            for ring in if is_disc { population.disc().profile() } else { Vec::new() } {
                let dispersions = [RADIAL, TANGENTIAL, VERTICAL].into_iter().zip(ring.dispersions);
                let row = [
                    (TIME, time),
                    (RADIUS, ring.radius),
                    (COUNT, ring.count as f64),
                    (surface_density, ring.surface_density),
                    (RMS_HEIGHT, ring.rms_height),
                    (OUTFLOW, ring.radial_velocity),
                    (ROTATION, ring.rotation),
                    (BAR, ring.bar.strength),
                    (BAR_NOISE, ring.bar.noise),
                ];
                rings.push(row.into_iter().chain(dispersions));
            }
            profiles.has_mass |= population.has_mass();
            profiles.shells.push(shells);
            profiles.rings.push(rings);
            profiles.populations.push((part, population, is_disc));
        }
        profiles
    }

    /// The whole sheet of a snapshot.
    pub fn add_all(self, draft: &mut Draft, snapshot: &Snapshot) {
        let (bodies, units) = (&snapshot.bodies, &draft.units);
        if snapshot.header.periodic {
            // Profiles about one centre say little of a box, so they are left to the CSV file.
            draft.figure.sections.extend(Picture::of_box(snapshot, units));
            return draft.tables.extend(self.into_tables());
        }
        let picture = Picture::of(bodies);
        let disc = self.populations.iter().find(|(.., is_disc)| *is_disc);
        let third = match disc.filter(|(_, disc, _)| disc.spin_axis().z.abs() < 0.98) {
            Some((part, disc, _)) => {
                Picture::of_disc(bodies, *part).face_on(disc.centre(), disc.disc().axes(), units)
            }
            None => picture.along([1, 2], "", units),
        };
        let pictures =
            vec![picture.along([0, 1], "", units), picture.along([0, 2], "", units), third];
        let (rotation, shapes) = (self.rotation(draft, snapshot), self.shapes());
        let chart = |title, x, y| Chart::new(&draft.units, title, (RADIUS, x), y);
        let [enclosed, ..] = densities(self.has_mass);
        let spheres =
            self.shells.iter().zip(&self.populations).filter(|(_, (.., is_disc))| !is_disc);
        let charts = [
            chart("Cumulative profile", Scale::Log, (enclosed, Scale::Log)).lines(
                &self.shells,
                enclosed,
                Style::Solid,
                "",
            ),
            chart("Velocity dispersion", Scale::Log, (RADIAL, FROM_ZERO))
                .lines(&self.shells, RADIAL, Style::Solid, "radial")
                .lines(&self.shells, TANGENTIAL, Style::Dashed, "tangential"),
            chart("Anisotropy", Scale::Log, (ANISOTROPY, Scale::Fixed([-1.05, 1.05]))).lines(
                spheres.map(|(table, _)| table),
                ANISOTROPY,
                Style::Solid,
                "",
            ),
            chart("Disc thickness", FROM_ZERO, (RMS_HEIGHT, FROM_ZERO)).lines(
                &self.rings,
                RMS_HEIGHT,
                Style::Solid,
                "",
            ),
            chart("Bar and arms", FROM_ZERO, (BAR, Scale::Including([0.0, 0.2])))
                .lines(&self.rings, BAR, Style::Solid, "m = 2")
                .lines(&self.rings, BAR_NOISE, Style::Dotted, "noise"),
        ];
        let [enclosed, dispersion, anisotropy, height, bar] = charts.map(|chart| chart.panel);
        let shape = shape_panel(&draft.units, "Shape", &shapes);
        let [density, _, surface_density] = self.compared(draft, None);
        let sections = [
            pictures,
            vec![density, enclosed, dispersion],
            vec![rotation, anisotropy, shape],
            vec![surface_density, height, bar],
        ];
        draft.figure.sections.extend(sections);
        draft.tables.extend(self.into_tables().chain(shapes));
    }

    /// The density, the radial dispersion and the discs' surface density, over those at the `start`.
    pub fn compared(&self, draft: &Draft, start: Option<&Self>) -> [Panel; 3] {
        let [_, density, surface_density] = densities(self.has_mass);
        let panel = |title, x, y: (Measure, Scale), tables: fn(&Self) -> &[Table]| {
            Chart::new(&draft.units, title, (RADIUS, x), y)
                .lines(start.map_or(&[][..], tables), y.0, Style::Dashed, "start")
                .lines(tables(self), y.0, Style::Solid, start.map_or("", |_| "end"))
                .panel
        };
        [
            panel("Density", Scale::Log, (density, Scale::Log), |all| &all.shells),
            panel("Radial dispersion", Scale::Log, (RADIAL, FROM_ZERO), |all| &all.shells),
            panel("Disc surface density", FROM_ZERO, (surface_density, Scale::Log), |all| {
                &all.rings
            }),
        ]
    }

    /// Each part's mean rotation, under the circular speed about the heaviest disc or else the centre of all.
    pub fn rotation(&self, draft: &mut Draft, snapshot: &Snapshot) -> Panel {
        let mut table = Table::new("rotation curve", "all", INK);
        let rank = |(part, _, is_disc): &(Part, Population, bool)| {
            (!is_disc, -part.mass(&snapshot.bodies))
        };
        let main = self
            .populations
            .iter()
            .min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
        let reach = main.map_or(0.0, |(_, main, is_disc)| {
            main.lagrangian_radius(0.95)
                .min(if *is_disc { 3.5 } else { 5.0 } * main.lagrangian_radius(0.5))
        });
        let mut meaning = "circular speed, from the bodies";
        if let Some(((_, main, is_disc), (bodies, units))) =
            main.zip(Subject::for_gravity(snapshot))
        {
            let radii =
                Vec::from_iter((1..=CIRCLES).map(|i| reach * f64::from(i) / f64::from(CIRCLES)));
            let all = (!is_disc).then(|| Population::of(&bodies, Part::All)).flatten();
            let speeds = match &all {
                // For a round system the enclosed mass says the same, with no noise from near bodies.
                Some(all) => {
                    Ok(radii.iter().map(|&r| (units.g() * all.mass_within(r) / r).sqrt()).collect())
                }
                None => circular_speeds(&bodies, &units, main.centre(), main.spin_axis(), &radii),
            };
            let centre = all.as_ref().unwrap_or(main).centre();
            let [fields, _] =
                self.fields.split(centre.position.into(), main.lagrangian_radius(0.25));
            let fields = fields.for_spin(main.spin_axis()).unwrap_or_default();
            if !fields.is_empty() {
                meaning = "circular speed, with the field";
            }
            match speeds {
                Ok(speeds) => radii.iter().zip(speeds).for_each(|(&radius, speed)| {
                    let pull = units.g() * fields.on_circles([radius, 0.0].into()).x;
                    let speed = (speed * speed + radius * pull).sqrt();
                    table.push([(TIME, self.time), (RADIUS, radius), (CIRCULAR_SPEED, speed)]);
                }),
                Err(error) => {
                    draft.notices.push(format!("the circular speed is left out: {error}"))
                }
            }
        }
        let own = self.populations.iter().zip(self.shells.iter().zip(&self.rings));
        let own = own.map(|((.., is_disc), (shells, rings))| if *is_disc { rings } else { shells });
        let x = (RADIUS, Scale::Fixed([0.0, reach / draft.units.unit(Kind::Length).1]));
        let chart = Chart::new(&draft.units, "Rotation", x, (ROTATION, FROM_ZERO))
            .lines(own, ROTATION, Style::Solid, "mean rotation")
            .lines([&table], CIRCULAR_SPEED, Style::Dashed, meaning);
        let panel = chart.panel;
        draft.tables.push(table);
        panel
    }

    fn shapes(&self) -> Vec<Table> {
        let table = |((_, population, _), shells): (&(Part, Population, bool), &Table)| {
            shapes(population, &shells.of[0], shells.colour, self.time)
        };
        self.populations.iter().zip(&self.shells).map(table).collect()
    }

    pub fn into_tables(self) -> impl Iterator<Item = Table> {
        self.shells.into_iter().chain(self.rings)
    }
}

/// The spherical profile of a `population` at this `time`.
pub fn shells(population: &Population, name: &str, colour: Colour, time: f64) -> Table {
    let mut shells = Table::new("shells", name, colour);
    let [enclosed, density, _] = densities(population.has_mass());
    for shell in population.profile() {
        shells.push([
            (TIME, time),
            (RADIUS, shell.radius),
            (COUNT, shell.count as f64),
            (enclosed, shell.enclosed_mass),
            (density, shell.density),
            (OUTFLOW, shell.radial_velocity),
            (ROTATION, shell.rotation),
            (RADIAL, shell.radial_dispersion),
            (TANGENTIAL, shell.tangential_dispersion),
            (ANISOTROPY, shell.anisotropy()),
        ]);
    }
    shells
}

/// Its axis ratios, from the inside out.
pub fn shapes(population: &Population, name: &str, colour: Colour, time: f64) -> Table {
    let mut table = Table::new("shapes", name, colour);
    for share in [0.3, 0.4, 0.5, 0.65, 0.8, 0.9] {
        let radius = population.lagrangian_radius(share);
        let ratios = population.shape(radius).map_or([f64::NAN; 2], |shape| shape.axis_ratios);
        let place = [(TIME, time), (RADIUS, radius)];
        table.push(place.into_iter().chain(AXIS_RATIOS.into_iter().zip(ratios)));
    }
    table
}

pub fn shape_panel<'a>(
    units: &SheetUnits,
    title: &str,
    shapes: impl IntoIterator<Item = &'a Table> + Copy,
) -> Panel {
    Chart::new(units, title, (RADIUS, Scale::Log), (AXIS_RATIOS[0], Scale::Including([0.0, 1.0])))
        .lines(shapes, AXIS_RATIOS[0], Style::Solid, "b/a")
        .lines(shapes, AXIS_RATIOS[1], Style::Dashed, "c/a")
        .panel
}

/// What is enclosed, in a volume and on an area.
fn densities(has_mass: bool) -> [Measure; 3] {
    match has_mass {
        true => [ENCLOSED_MASS, DENSITY, SURFACE_DENSITY],
        false => [ENCLOSED_COUNT, NUMBER_DENSITY, SURFACE_NUMBER],
    }
}
