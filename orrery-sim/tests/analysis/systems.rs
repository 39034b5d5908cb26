//! What tells a remnant's profile and a cluster's core, against closed forms.

use approx::assert_relative_eq;
use orrery_sim::analysis::{Centre, Part, Population, core_radius};

use crate::built::{Dice, PLUMMER_RADIUS, moved};

#[test]
fn spheres_have_their_known_profiles_on_the_sky() {
    let project = |bodies| Population::about(&bodies, Part::All, Centre::default())?.projection();
    let plummer = project(Dice::new(1).plummer(20_000)).unwrap();
    assert_relative_eq!(plummer.effective_radius, PLUMMER_RADIUS, max_relative = 1e-3);
    for [radius, density, _] in plummer.rings {
        let square = PLUMMER_RADIUS.powi(2);
        let exact = square / (std::f64::consts::PI * (square + radius * radius).powi(2));
        assert_relative_eq!(density, exact, max_relative = 0.04);
    }
    // Hernquist (1990) gives the effective radius, and made his model to resemble n = 4.
    let hernquist = Dice::new(2).sphere(20_000, |share| 1.0 / (share.powf(-0.5) - 1.0), |_| 0.0);
    let hernquist = project(hernquist).unwrap();
    assert_relative_eq!(hernquist.effective_radius, 1.8153, max_relative = 1e-3);
    assert!((3.5..5.0).contains(&hernquist.sersic_index), "{}", hernquist.sersic_index);
    // A Gaussian ball is a Gaussian on the sky, which is n = 1/2.
    let (mut dice, mut ball) = (Dice::new(3), Dice::new(3).plummer(20_000));
    (0..ball.len()).for_each(|index| ball.positions_mut().set(index, dice.normal()));
    assert_relative_eq!(project(ball).unwrap().sersic_index, 0.5, max_relative = 0.1);
}

#[test]
fn a_plummer_spheres_core_radius_is_the_root_of_three_tenths_wherever_it_is() {
    let bodies = moved(Dice::new(4).plummer(20_000), [8e3, 0.0, 0.0], [0.0; 3]);
    let exact = 0.3f64.sqrt() * PLUMMER_RADIUS;
    assert_relative_eq!(core_radius(&bodies).unwrap(), exact, max_relative = 0.05);
    assert_eq!(core_radius(&bodies.select(&[0, 1, 2])), None);
}
