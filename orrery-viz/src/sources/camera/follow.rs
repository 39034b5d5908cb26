//! What the camera keeps in the middle.

use orrery_core::{Bodies, Vector3, nearest_name};

use crate::sources::{
    SourceError,
    kin::gather,
    light::{galaxies, names},
    median_point,
    moment::Moment,
    quantile,
};

/// The share of a galaxy's bodies whose mean position is its centre. They are the innermost at the
/// start, and being always the same ones they give a centre that does not jitter.
const CORE: f64 = 0.2;

/// The ids of the bodies whose mean position is followed. With none it is the centre of mass.
pub(in crate::sources) struct Followed(Vec<u64>);

impl Followed {
    /// What `camera.follow` names among the visible `bodies`.
    pub fn named(name: &str, bodies: &Bodies) -> Result<Self, SourceError> {
        let (name, names) = (name.trim(), names(bodies));
        let fault = |problem: String| SourceError::key("camera.follow", problem);
        let by_name = names.iter().position(|known| known.to_lowercase() == name.to_lowercase());
        let by_id = || bodies.ids().binary_search(&name.parse().ok()?).ok();
        if let Some(index) = by_name.or_else(by_id) {
            return Ok(Self(vec![bodies.ids()[index]]));
        }
        let members = match name.strip_prefix("galaxy").map(|number| number.trim().parse()) {
            _ if name == "mass" => return Ok(Self(Vec::new())),
            _ if name == "centre" => Vec::from_iter(0..bodies.len()),
            Some(Ok(number)) => {
                let origins = galaxies(bodies);
                let count = origins.iter().max().map_or(0, |last| last + 1);
                if !(1..=count).contains(&number) {
                    return Err(fault(format!("the galaxies are numbered from 1 to {count}")));
                }
                (0..bodies.len()).filter(|&index| origins[index] + 1 == number).collect()
            }
            _ => {
                let known = names.iter().map(String::as_str).chain(["mass", "centre"]);
                return Err(fault(match nearest_name(name, known) {
                    Some(nearest) => {
                        format!("nothing is named `{name}`; did you mean `{nearest}`?")
                    }
                    None => format!(
                        "nothing is named `{name}`; give a visible body's name or id, `mass`, `centre`, or one such as `galaxy 1`"
                    ),
                }));
            }
        };
        let middle = median_point(gather(bodies.positions(), &members).span().iter());
        let distance = |&index: &usize| (bodies.positions().at(index) - middle).norm();
        let reach = quantile(&mut Vec::from_iter(members.iter().map(distance)), CORE);
        let core = members.iter().filter(|index| distance(index) <= reach);
        Ok(Self(core.map(|&index| bodies.ids()[index]).collect()))
    }

    /// The id, if it is one body.
    pub fn body(&self) -> Option<u64> {
        self.0.first().copied().filter(|_| self.0.len() == 1)
    }

    /// Where it is. Once its bodies are all gone, that is the centre of mass.
    pub fn position(&self, moment: &Moment) -> Vector3<f64> {
        let found = self.0.iter().filter_map(|&id| moment.find(id, 0));
        let sum: nalgebra::Vector4<f64> = found.map(|i| moment.state(i).position.push(1.0)).sum();
        if sum.w > 0.0 { sum.xyz() / sum.w } else { moment.bodies.centre_of_mass() }
    }
}
