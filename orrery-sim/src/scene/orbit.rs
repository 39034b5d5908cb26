//! The `orbit` table of an entry.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{OneOrMore, SceneError, reader::Reader};
use crate::{
    Dimension, Quantity,
    elements::{Apse, Orbit, Phase, Size},
};

type Element = Option<OneOrMore<Quantity>>;

/// An orbit by its elements, in which bare angles are degrees. In a belt, each may be a range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a table of elements, such as { a = 1, e = 0.1 }"
)]
#[non_exhaustive]
pub struct OrbitTable {
    /// The semi-major axis.
    #[serde(alias = "a")]
    pub semi_major_axis: Element,
    /// The least distance.
    #[serde(alias = "q", alias = "pericenter")]
    pub pericentre: Element,
    /// The greatest distance, beside a `pericentre` and in place of the eccentricity.
    #[serde(alias = "apocenter")]
    pub apocentre: Element,
    /// The period.
    pub period: Element,
    /// The eccentricity.
    #[serde(alias = "e")]
    pub eccentricity: Element,
    /// The inclination to the x-y plane.
    #[serde(alias = "i", alias = "inc")]
    pub inclination: Element,
    /// The longitude of the ascending node.
    #[serde(alias = "Omega", alias = "longitude_of_node")]
    pub node: Element,
    /// The angle from the node to the pericentre.
    #[serde(alias = "omega", alias = "argument_of_pericenter")]
    pub argument_of_pericentre: Element,
    /// The node plus that angle.
    #[serde(alias = "pomega", alias = "longitude_of_pericenter")]
    pub longitude_of_pericentre: Element,
    /// The angle from the pericentre to the body.
    #[serde(alias = "f")]
    pub true_anomaly: Element,
    /// The mean anomaly.
    #[serde(alias = "M")]
    pub mean_anomaly: Element,
    /// The longitude of pericentre plus the mean anomaly.
    #[serde(alias = "L")]
    pub mean_longitude: Element,
    /// The distance at the start, on the way in.
    #[serde(alias = "separation")]
    pub distance: Element,
}

impl OrbitTable {
    /// The orbits at the two ends of the elements' ranges. In a belt, the node, the pericentre and the
    /// phase go all the way round unless they are given; otherwise they are 0.
    pub(super) fn ends(&self, read: Reader<'_>, is_belt: bool) -> Result<[Orbit; 2], SceneError> {
        let single = |name, range: Option<[f64; 2]>| match range {
            Some([low, high]) if low != high && !is_belt => {
                Err(read.fault(name, "only a belt takes a range; give one value"))
            }
            range => Ok(range),
        };
        let range = |name, element, dimension| single(name, read.range(name, element, dimension)?);
        let length = |name, element| range(name, element, Dimension::LENGTH);
        let radians = |angle: &Quantity| angle.in_degrees().map(f64::to_radians);
        let angle = |name, element| single(name, read.range_by(name, element, radians)?);
        fn kind<T>(
            name: &'static str,
            ends: Option<[f64; 2]>,
            make: fn(f64) -> T,
        ) -> (&'static str, Option<[T; 2]>) {
            (name, ends.map(|ends| ends.map(make)))
        }
        macro_rules! element {
            ($name:ident, $read:expr, $make:expr) => {
                kind(stringify!($name), $read(stringify!($name), &self.$name)?, $make)
            };
        }
        let size = read.one_of([
            element!(semi_major_axis, length, Size::SemiMajorAxis),
            element!(pericentre, length, Size::Pericentre),
            kind("period", range("period", &self.period, Dimension::TIME)?, Size::Period),
        ])?;
        let apse = read.one_of([
            element!(argument_of_pericentre, angle, Apse::Argument),
            element!(longitude_of_pericentre, angle, Apse::Longitude),
        ])?;
        let phase = read.one_of([
            element!(true_anomaly, angle, Phase::TrueAnomaly),
            element!(mean_anomaly, angle, Phase::MeanAnomaly),
            element!(mean_longitude, angle, Phase::MeanLongitude),
            element!(distance, length, Phase::Approaching),
        ])?;

        let problem = "give the orbit's size: a `semi_major_axis`, a `pericentre` or a `period`";
        let size = size.ok_or_else(|| SceneError::key(read.key, problem))?;
        let reaching = |[far, _]: [f64; 2]| match size[0] {
            _ if is_belt => Err(read.fault("apocentre", "a belt takes an `eccentricity` instead")),
            Size::Pericentre(near) if near <= far => Ok([(far - near) / (far + near); 2]),
            _ => Err(read.fault("apocentre", "give a `pericentre` too, which is no greater")),
        };
        let eccentricity = read.one_of([
            ("eccentricity", range("eccentricity", &self.eccentricity, Dimension::NONE)?),
            ("apocentre", length("apocentre", &self.apocentre)?.map(reaching).transpose()?),
        ])?;
        let inclination = angle("inclination", &self.inclination)?;
        let open = [0.0, if is_belt { TAU } else { 0.0 }];
        let node = angle("node", &self.node)?.unwrap_or(open);
        let open_phase = if is_belt { Phase::MeanAnomaly } else { Phase::SincePericentre };
        Ok([0, 1].map(|end| Orbit {
            size: size[end],
            eccentricity: eccentricity.unwrap_or_default()[end],
            inclination: inclination.unwrap_or_default()[end],
            node: node[end],
            apse: apse.unwrap_or(open.map(Apse::Argument))[end],
            phase: phase.unwrap_or(open.map(open_phase))[end],
        }))
    }
}
