//! What an entry is placed about.

use std::borrow::Cow;

use super::{Entry, Scene, SceneError, part::Part, reader::Reader};
use crate::{Bodies, Body, Column, models::Background, nearest_name, ranks::Ranks};

/// Two things share a centre if they are this close, as a share of the size that matters.
pub(super) const CONCENTRIC: f64 = 0.1;
/// Up to this many bodies are a few points, and more are a spread-out mass.
const FEW: usize = 32;
/// The share of the heaviest entry's mass from which another is its companion, and not its planet.
pub(super) const COMPANION: f64 = 0.01;
/// The share of a mass that an orbit may leave out and still be Kepler's.
const NEGLIGIBLE: f64 = 0.01;

/// An earlier entry, or one body of it.
type Member = (usize, Option<usize>);

/// Some bodies of each of some earlier entries, and the fields that are centred on them.
pub(super) struct Primary<'a> {
    pub entries: Vec<usize>,
    /// This rank's slices.
    members: Vec<Cow<'a, Bodies>>,
    pub ranks: &'a Ranks,
    /// The members' mass, at their centre of mass or else the fields' centre; with neither, at rest
    /// at the origin.
    pub centre: Body,
    pub background: Background,
}

impl Scene {
    /// What `around` names; else, for an entry that circles at about the distance `reach`, the usual
    /// choice among the `earlier` entries and the `fields`.
    pub(super) fn primary<'a>(
        &self,
        entry: &Entry,
        reach: Option<f64>,
        earlier: &'a [Part],
        fields: &Background,
        read: Reader<'_>,
        ranks: &'a Ranks,
    ) -> Result<Primary<'a>, SceneError> {
        let mut found = Vec::new();
        for name in entry.around.iter().flat_map(|names| &names.0) {
            let next =
                self.find(name, earlier, ranks).map_err(|problem| read.fault("around", problem))?;
            let overlaps = |&(part, body): &Member| {
                part == next.0 && body.zip(next.1).is_none_or(|(one, other)| one == other)
            };
            if found.iter().any(overlaps) {
                return Err(read.fault("around", format!("this counts `{name}` twice")));
            }
            found.push(next);
        }
        let Some(reach) = reach else { return Ok(Primary::of(&found, earlier, ranks)) };
        let mut primary = match entry.around {
            Some(_) => Primary::of(&found, earlier, ranks),
            None => Primary::usual(reach, earlier, fields, ranks),
        };
        let [centred, _] = fields.split(primary.centre.position, CONCENTRIC * reach);
        if centred.mass_within(reach) > 1e-4 * primary.centre.mass {
            primary.background = centred;
        } else if primary.centre.mass == 0.0 {
            let problem = "it has no mass to go round; put the entry that it orbits before it";
            return Err(SceneError::key(read.key, problem));
        }
        Ok(primary)
    }

    /// The earlier entry of this `name`, or else the entry and the index of a file's body of that name.
    fn find(&self, name: &str, earlier: &[Part], ranks: &Ranks) -> Result<Member, String> {
        let names = |part: &Part| match (&part.file, part.bodies.columns().get("name")) {
            (Some(_), Some(Column::Text(names))) => ranks.gather(names.clone()).concat(),
            _ => Vec::new(),
        };
        let (names, mut known) = (Vec::from_iter(earlier.iter().map(names)), Vec::new());
        for (index, (entry, names)) in self.bodies.iter().zip(&names).enumerate() {
            known.extend(entry.name.iter().map(|name| (name.as_str(), (index, None))));
            known.extend(names.iter().zip(0..).map(|(name, body)| (&**name, (index, Some(body)))));
        }
        let mut matches = known.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        match (matches.next(), matches.next()) {
            (Some(&(_, place)), None) => Ok(place),
            (Some(_), Some(_)) => Err(format!("several bodies are named `{name}`; rename one")),
            (None, _) => Err(match nearest_name(name, known.iter().map(|&(name, _)| name)) {
                Some(nearest) => format!("nothing is named `{name}`; did you mean `{nearest}`?"),
                None => format!("no earlier entry has the `name` `{name}`; put it before this one"),
            }),
        }
    }
}

impl<'a> Primary<'a> {
    fn of(found: &[Member], earlier: &'a [Part], ranks: &'a Ranks) -> Self {
        let members = Vec::from_iter(found.iter().map(|&(part, body)| {
            let part = &earlier[part];
            body.map_or(Cow::Borrowed(&part.bodies), |body| {
                Cow::Owned(part.held_of(body..body + 1))
            })
        }));
        let centre = as_point(
            &members.iter().map(|member| as_point(member, ranks)).collect(),
            &Ranks::alone(),
        );
        let entries = found.iter().map(|&(part, _)| part).collect();
        Self { entries, members, ranks, centre, background: Background::default() }
    }

    /// The heaviest entry, with its companions within `reach`; or a field, if there is no such entry
    /// or that field's tide would strip it at that distance.
    fn usual(reach: f64, earlier: &'a [Part], fields: &Background, ranks: &'a Ranks) -> Self {
        let points = Vec::from_iter(earlier.iter().map(|part| as_point(&part.bodies, ranks)));
        let heaviest =
            (0..points.len()).rev().max_by(|&a, &b| points[a].mass.total_cmp(&points[b].mass));
        let host = heaviest.map(|index| points[index]).unwrap_or_default();
        let tides = fields.each().map(|(field, centre)| {
            let distance = if host.mass > 0.0 { (centre.0 - host.position).norm() } else { reach };
            let is_apart = distance > CONCENTRIC * reach;
            (
                if is_apart { 3.0 * field.mass_within(distance) / distance.powi(3) } else { 0.0 },
                centre,
            )
        });
        let tides = tides.filter(|&(tide, _)| tide > host.mass / reach.powi(3));
        let field = tides.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centre)| centre);

        let is_compact = field.is_none() && heaviest.is_some_and(|it| earlier[it].count <= FEW);
        let (place, _) = field.unwrap_or((host.position, host.velocity));
        let within = if is_compact { reach } else { CONCENTRIC * reach };
        let is_member = |&index: &usize| {
            points[index].mass > COMPANION * host.mass
                && (points[index].position - place).norm() < within
        };
        let found = Vec::from_iter((0..points.len()).filter(is_member).map(|index| (index, None)));
        let mut primary = Self::of(&found, earlier, ranks);
        if let Some((position, velocity)) = field {
            primary.centre = Body { position, velocity, ..primary.centre };
        }
        primary
    }

    /// Whether it pulls as a point does on what comes no closer than `pericentre`.
    pub fn is_point_from(&self, pericentre: f64) -> bool {
        let bodies = || self.members.iter().flat_map(|member| member.iter());
        let outside =
            bodies().filter(|it| (it.position - self.centre.position).norm() > pericentre);
        self.ranks.sum(bodies().take(FEW + 1).count()) <= FEW
            || self.ranks.sum(outside.map(|it| it.mass).sum::<f64>())
                < NEGLIGIBLE * self.centre.mass
    }

    pub fn joined(&self) -> Bodies {
        let mut all = Bodies::default();
        self.members.iter().for_each(|member| all.append(Bodies::clone(member)));
        all
    }
}

/// All the mass of `bodies`, at their centre of mass.
fn as_point(bodies: &Bodies, ranks: &Ranks) -> Body {
    Body::new(
        ranks.total_mass(bodies),
        ranks.centre_of_mass(bodies),
        ranks.centre_of_mass_velocity(bodies),
    )
}
