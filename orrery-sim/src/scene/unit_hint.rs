//! Advice for a file that states no units.

use crate::{
    Bodies, Units,
    gravity::{Gravity, GravitySettings},
    ranks::Ranks,
};

/// The bodies whose potential energy stands for that of all.
const SAMPLE: usize = 4096;

/// The systems that files come in, as the value of `units`.
const SYSTEMS: [&str; 10] = [
    r#""nbody""#,
    r#""galactic""#,
    r#""cluster""#,
    r#""solar""#,
    r#""si""#,
    r#"{length="pc",mass="Msun",velocity="km/s"}"#,
    r#"{length="kpc",mass="Msun",velocity="km/s"}"#,
    r#"{length="au",mass="Msun",time="day"}"#,
    r#"{length="au",mass="kg",time="day"}"#,
    r#"{length="km",mass="kg",time="s"}"#,
];

/// Asks for `units`, and lists the systems in which `bodies` are near virial equilibrium.
pub(super) fn advice(bodies: &Bodies, ranks: &Ranks) -> String {
    let ratio = virial_ratio_at_unit_g(bodies, ranks).unwrap_or(f64::NAN);
    let lines: String = SYSTEMS
        .into_iter()
        .filter_map(|system| {
            let units: Units = system.parse::<toml::Value>().ok()?.try_into().ok()?;
            let ratio = ratio / units.g();
            let value = units.name().map_or_else(|| format!("'{system}'"), str::to_owned);
            let line = format!("\n    --set units={value}    (virial ratio {ratio:.2})");
            (0.2..1.0).contains(&ratio).then_some(line)
        })
        .collect();
    let advice = match lines.is_empty() {
        true => {
            "add --set units=NAME, where NAME is galactic, cluster, solar, si or nbody".to_owned()
        }
        false => format!("it is near virial equilibrium (a ratio of 0.5) with{lines}"),
    };
    format!("the file states no units, so G is unknown; {advice}")
}

/// The kinetic energy about the centre of mass, over the depth of the potential energy if G is 1.
fn virial_ratio_at_unit_g(bodies: &Bodies, ranks: &Ranks) -> Option<f64> {
    let drift = ranks.centre_of_mass_velocity(bodies);
    let twice_kinetic: f64 =
        bodies.iter().map(|b| b.mass * (b.velocity - drift).norm_squared()).sum();

    let massive = Vec::from_iter((0..bodies.len()).filter(|&i| bodies.masses()[i] > 0.0));
    let stride = ranks.sum(massive.len()).div_ceil(SAMPLE).max(1);
    let sample = ranks.join(bodies.select(&Vec::from_iter(massive.into_iter().step_by(stride))));
    let (twice_kinetic, mass) = (ranks.sum(twice_kinetic), ranks.total_mass(bodies));
    let field =
        Gravity::new(&Units::NBODY, GravitySettings::default()).ok()?.field(&sample).ok()?;
    let twice_depth: f64 = sample.masses().iter().zip(&field.potentials).map(|(m, p)| -m * p).sum();
    Some(twice_kinetic / twice_depth * (sample.total_mass() / mass).powi(2))
}
