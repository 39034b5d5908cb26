//! A history as a field.

use orrery_core::nearest_name;

use super::{
    CommitsError, History, Pose, Spiral,
    galaxy::{Arm, Galaxy},
    origin::Origin,
};
use crate::{
    Camera, RenderSettings,
    fields::{
        Code, Field, FieldError, Hover, Label, Manner, Moment, Parameter, Table, Uniform, Values,
    },
};

/// The points of smooth light, which follow the stars' ids: along the arms, and in the disc and bulge.
const HAZE_POINTS: u32 = 60_000;
const DISC_POINTS: u32 = 30_000;
/// The width of the view of the whole disc before drift widens it, and of a selected arm.
const WHOLE_WIDTH: f64 = 2.9;
const CLOSE_WIDTH: f64 = 1.5;

/// A galaxy of commits. By default it reads the history that its parameters name.
///
/// The first ids are the commits': the repositories by name, and each one's commits by time.
#[derive(Default)]
pub struct Commits {
    shown: Option<(Origin, Galaxy)>,
}

impl Commits {
    /// The galaxy of a history that is already at hand.
    pub fn of(history: History) -> Result<Self, CommitsError> {
        Ok(Self { shown: Some((Origin::Unnamed, Galaxy::new(history)?)) })
    }

    fn galaxy(&self) -> Option<&Galaxy> {
        self.shown.as_ref().map(|(_, galaxy)| galaxy)
    }

    fn arm_under(&self, moment: &Moment, place: [f64; 2]) -> Option<(u32, f64)> {
        self.galaxy()?.arm_at(moment.camera.on_plane(place)?, Pose::at(moment.time))
    }
}

fn selected(galaxy: &Galaxy, values: &Values) -> Option<u32> {
    let name = Some(values.text("select")).filter(|name| !name.is_empty())?;
    galaxy.arms.iter().position(|arm| arm.name() == name).map(|arm| arm as u32)
}

fn check_selection(galaxy: &Galaxy, values: &Values) -> Result<(), FieldError> {
    let name = values.text("select");
    if name.is_empty() || selected(galaxy, values).is_some() {
        return Ok(());
    }
    let nearest = nearest_name(name, galaxy.arms.iter().map(Arm::name));
    let hint = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    Err(FieldError::key("select", format!("no repository with commits has that name{hint}")))
}

impl Field for Commits {
    fn parameters(&self) -> Vec<Parameter> {
        let view = [
            Parameter::text("select", "", "The repository whose history is lit."),
            Parameter::number("along", 0.55, 0.0..=1.0, "Where on its arm the camera looks."),
        ];
        Origin::parameters().into_iter().chain(view).collect()
    }

    fn prepare(&mut self, values: &Values) -> Result<(), FieldError> {
        let origin = Origin::named_by(values)?;
        if let Some((_, galaxy)) = self.shown.as_ref().filter(|(shown, _)| *shown == origin) {
            return check_selection(galaxy, values);
        }
        let galaxy = origin.read().and_then(Galaxy::new).map_err(FieldError::load)?;
        check_selection(&galaxy, values)?;
        self.shown = Some((origin, galaxy));
        Ok(())
    }

    fn code(&self) -> Code {
        let spiral = self.galaxy().map_or(Spiral::new(1), |galaxy| galaxy.spiral).glsl();
        let counts =
            format!("const uint HAZE_POINTS = {HAZE_POINTS}u, DISC_POINTS = {DISC_POINTS}u;\n");
        Code::new(spiral + &counts + include_str!("light.glsl")).images(2)
    }

    /// With an arm selected, the camera keeps to a point of it as it turns.
    fn staging(&self, values: &Values, time: f64) -> (Camera, RenderSettings) {
        let close = self.galaxy().and_then(|galaxy| {
            let arm = selected(galaxy, values)?;
            let radius = galaxy.arms[arm as usize].radius_at(values.number("along"));
            let centre = galaxy.spiral.centre_line(arm, radius, Pose::at(time));
            Some(Camera::new(centre.push(0.0), CLOSE_WIDTH))
        });
        let settings = RenderSettings { stretch: 300.0, glow: 0.5, ..RenderSettings::default() };
        let width = WHOLE_WIDTH * self.galaxy().map_or(1.0, |galaxy| galaxy.spiral.reach());
        (close.unwrap_or(Camera::new([0.0; 3], width)), settings)
    }

    fn count(&self, _: &Values) -> u32 {
        self.galaxy().map_or(0, |galaxy| galaxy.star_count + HAZE_POINTS + DISC_POINTS)
    }

    fn uniforms(&self, values: &Values, moment: &Moment) -> Vec<(&'static str, Uniform)> {
        let Pose { turn, swell } = Pose::at(moment.time);
        let selected = self.galaxy().and_then(|galaxy| selected(galaxy, values));
        vec![
            ("u_turn", Uniform::Float(turn as f32)),
            ("u_swell", Uniform::Float(swell as f32)),
            ("u_stars", Uniform::Uint(self.galaxy().map_or(0, |galaxy| galaxy.star_count))),
            ("u_lit_arm", Uniform::Int(selected.map_or(-1, |arm| arm as i32))),
        ]
    }

    fn tables(&self) -> Vec<(&'static str, Table)> {
        let tables =
            |it: &Galaxy| [("t_stars", it.star_table.clone()), ("t_arms", it.arm_table.clone())];
        self.galaxy().into_iter().flat_map(tables).collect()
    }

    fn notices(&self) -> Vec<String> {
        self.galaxy().map(|galaxy| galaxy.notices.clone()).unwrap_or_default()
    }

    fn manner(&self, _: &Values) -> Manner {
        // However slow the frames are, no commit is left out.
        Manner { slots: 256..=256, ..Manner::default() }
    }

    fn labels(&self, values: &Values, moment: &Moment) -> Vec<Label> {
        let Some(galaxy) = self.galaxy() else { return Vec::new() };
        let selected = selected(galaxy, values).map(|arm| (arm, values.number("along")));
        galaxy.labels(selected, moment.hovered, Pose::at(moment.time))
    }

    fn hover(&self, _: &Values, moment: &Moment, place: [f64; 2]) -> Option<Hover> {
        let (id, radius) = self.arm_under(moment, place)?;
        Some(Hover { id, text: self.galaxy()?.describe(id, radius) })
    }

    /// Selects the arm there. A click beside the arms lets it go.
    fn click(&self, values: &Values, moment: &Moment, place: [f64; 2]) -> Option<Vec<String>> {
        let galaxy = self.galaxy()?;
        let Some((arm, radius)) = self.arm_under(moment, place) else {
            return selected(galaxy, values).map(|_| vec!["select=".into()]);
        };
        let arm = &galaxy.arms[arm as usize];
        Some(vec![format!("select={}", arm.name()), format!("along={:.4}", arm.along_at(radius))])
    }
}
