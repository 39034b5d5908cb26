//! Pictures and views as files. No file is ever replaced.

use std::{
    fmt::Display,
    io::Write,
    iter,
    path::{Path, PathBuf},
};

use orrery_sim::io::{create_atomically, write_atomically};
use toml::{Table, Value};

use super::{Options, Show, Stage};
use crate::{
    Camera, Image, Projection,
    sources::{Captions, Lettering, Level, Source, write_png},
};

/// Has `write` make a file in `folder` under the first free name such as `stem-0001.extension`, and says
/// how that went.
pub(super) fn numbered<E: Display>(
    folder: &Path,
    (stem, extension): (&str, &str),
    write: impl FnOnce(&Path) -> Result<(), E>,
) -> String {
    let mut names = (1..).map(|number| folder.join(format!("{stem}-{number:04}.{extension}")));
    let path: PathBuf = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    match write(&path) {
        Ok(()) => format!("Wrote {}", path.display()),
        Err(error) => format!("{} was not written: {error}", path.display()),
    }
}

pub(super) fn picture(folder: &Path, image: Image, captions: &Captions) -> String {
    let (size, mut pixels) = (image.size(), image.into_pixels());
    Lettering::new(captions, size).ink(0..size.height, |[x, y], ink, share| {
        u8::cover(&mut pixels[y * size.width as usize + x], ink, share);
    });
    numbered(folder, ("picture", "png"), |path| {
        create_atomically(path, |draft| write_png(draft, size, &mut iter::once(pixels)))
    })
}

/// Cameras at some times, in rising order of those.
#[derive(Default)]
pub(super) struct Keyframes(Vec<Keyframe>);

pub(super) struct Keyframe {
    pub time: f64,
    pub camera: Camera,
    /// What the camera was following, as `camera.follow` would name it.
    pub followed: Option<Value>,
}

impl Keyframes {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// It replaces any at the same time.
    pub fn add(&mut self, keyframe: Keyframe) {
        self.0.retain(|other| other.time != keyframe.time);
        self.0.insert(self.0.partition_point(|other| other.time < keyframe.time), keyframe);
    }

    /// What all of them follow, which the path then follows between them too.
    fn followed(&self) -> Option<&Value> {
        let first = &self.0.first()?.followed;
        first.as_ref().filter(|_| self.0.iter().all(|other| other.followed == *first))
    }

    /// Each is turned by whole turns, so that the path takes the short way from the one before.
    fn tables(&self) -> Vec<Value> {
        let near = |angle: f64, other: f64| angle + 360.0 * ((other - angle) / 360.0).round();
        let (mut before, is_following) = (None::<Camera>, self.followed().is_some());
        let table = |&Keyframe { time, mut camera, .. }: &Keyframe| {
            if let Some(before) = before {
                camera.azimuth = near(camera.azimuth, before.azimuth);
                // Near a pole, azimuth and roll turn about one axis, and one should undo the other.
                let overlap = ((before.inclination + camera.inclination) / 2.0).to_radians().cos();
                let undone = overlap * (camera.azimuth - before.azimuth);
                camera.roll = near(camera.roll, before.roll - undone);
            }
            before = Some(camera);
            let mut table = view_table(time, &camera);
            if is_following {
                table.remove("centre");
            }
            Value::Table(table)
        };
        self.0.iter().map(table).collect()
    }
}

fn view_table(time: f64, camera: &Camera) -> Table {
    let Camera { centre, width, inclination, azimuth, roll, .. } = *camera;
    let centre = centre.as_slice().to_vec();
    toml::toml! { time = time centre = centre width = width inclination = inclination azimuth = azimuth roll = roll }
}

/// Saves the stage's view, or the path through the `keyframes` if there are any.
pub(super) fn view(
    show: &dyn Show,
    stage: &Stage,
    keyframes: &Keyframes,
    options: &Options,
) -> String {
    let (time, is_path) = (stage.clock.time, keyframes.len() > 0);
    let mut camera = match is_path {
        true => Table::from_iter([
            ("time".into(), time.into()),
            ("keyframes".into(), keyframes.tables().into()),
        ]),
        false => view_table(time, &stage.rig.camera),
    };
    camera.extend(keyframes.followed().map(|it| ("follow".into(), it.clone())));
    if stage.rig.camera.projection == Projection::Perspective {
        camera.insert("projection".into(), "perspective".into());
    }
    let (exposure, tone) = (stage.grade.exposure, super::panel::tone_name(stage.grade.tone));
    // By way of its shortest digits, since 0.1 as an f32 is 0.10000000149 as an f64.
    let glow: f64 = stage.grade.glow.to_string().parse().unwrap_or_default();
    let look = toml::toml! { exposure = exposure glow = glow tone = tone };
    let mut view = toml::toml! { camera = camera look = look };
    show.save(&mut view, stage);

    numbered(&stage.folder, ("view", "toml"), |path| {
        // A field's view holds all of its settings.
        let is_saved = |setting: &str| view.contains_key("field") || Source::is_of_picture(setting);
        let settings = options.settings.iter().filter(|setting| !is_saved(setting));
        let settings = String::from_iter(settings.map(|it| format!(" --set {}", quoted(it))));
        let [source, path_name] = [&options.source, path].map(|it| quoted(&it.to_string_lossy()));
        let out =
            if is_path { "film.mp4".into() } else { format!("picture.png --size {}", stage.size) };
        let command = format!("orrery-export {source}{settings} --view {path_name} --out {out}");
        write_atomically(path, |file| write!(file, "# {command}\n\n{view}"))
    })
}

/// `word` as a shell takes it, on one line.
fn quoted(word: &str) -> String {
    if word.chars().all(|letter| letter.is_alphanumeric() || "-_./=,".contains(letter)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace(char::is_control, " ").replace('\'', r"'\''"))
}
