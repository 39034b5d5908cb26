//! A sample of a field, as shaders take it.

use std::{fmt::Write, ops::Range, rc::Rc};

use crate::{
    Camera, Size,
    fields::{self, SLOTS, Sample},
    renderer::{
        gl::{Buffer, FIRST_TABLE_UNIT, Program, Target, Uniform},
        shaders::glsl,
    },
};

/// The most identities in a batch, which have one buffer of state.
pub const BATCH_IDS: u32 = 1 << 22;

pub struct Feed {
    pub sample: Sample,
    /// The field's code, between what it is given and what selects its points.
    pub text: String,
    /// Whether the state is in buffers, and not worked out anew wherever it is read.
    pub keeps_state: bool,
    /// The time of the last advance.
    pub before: f64,
    pub camera: Camera,
    pub size: Size,
    pub tables: Vec<Rc<Target>>,
}

impl Feed {
    pub fn text_of(sample: &Sample, keeps_state: bool) -> String {
        let mut text = format!("#define FLOCKS {}u\n", flocks(sample));
        let switches = [("HAS_STATE", sample.code.has_state), ("KEEPS_STATE", keeps_state)];
        for (name, _) in switches.into_iter().filter(|switch| switch.1) {
            let _ = writeln!(text, "#define {name}");
        }
        text += glsl!("field");
        for (name, value) in &sample.uniforms {
            let _ = writeln!(text, "uniform {} {name};", declared(value).0);
        }
        for (name, _) in &sample.tables {
            let _ = writeln!(text, "uniform sampler2D {name};");
        }
        // The driver's complaints then count the lines of the field's own code.
        text + "#line 1\n" + &sample.code.glsl + "\n" + glsl!("field_batch")
    }

    /// Sets all that the field's code is given in `program`, which is the current one.
    pub fn bind(&self, program: &Program) {
        let Self { sample, camera, .. } = self;
        let fields::Moment { time, pointer, hovered, slots, .. } = sample.moment;
        let pointer = pointer.map_or([0.0; 3], |[x, y]| [x as f32, y as f32, 1.0]);
        program.set(&[
            ("u_count", Uniform::Natural(sample.count)),
            ("u_slots", Uniform::Natural(slots)),
            ("u_seed", Uniform::Natural(sample.values.integer("seed"))),
            ("u_hovered", Uniform::Integer(hovered.map_or(-1, |id| id as i32))),
            ("u_pointer", Uniform::Triple(pointer)),
            ("u_seconds", Uniform::Integer(time.floor() as i32)),
            ("u_fraction", Uniform::Float((time - time.floor()) as f32)),
            ("u_seconds_before", Uniform::Integer(self.before.floor() as i32)),
            ("u_fraction_before", Uniform::Float((self.before - self.before.floor()) as f32)),
            ("u_axes", Uniform::Matrix(camera.rotation().into_inner().cast().into())),
            ("u_centre", Uniform::Triple(camera.centre.cast().into())),
            ("u_width", Uniform::Float(camera.width as f32)),
            ("u_pixel", Uniform::Float((self.size.width as f32).recip())),
            ("u_convergence", Uniform::Float(camera.convergence() as f32)),
        ]);
        for (name, value) in &sample.uniforms {
            program.set(&[(name, declared(value).1)]);
        }
        for (unit, ((name, _), table)) in
            (FIRST_TABLE_UNIT..).zip(sample.tables.iter().zip(&self.tables))
        {
            program.read(unit, name, table);
        }
    }

    /// The light of the first `ids` identities in batches, with the `states` of each if they are kept.
    pub fn shares(self: &Rc<Self>, ids: u32, states: &[Rc<Buffer>]) -> Vec<Share> {
        // Flocks are the faster the more of each are drawn together.
        let most = if self.sample.code.has_state { BATCH_IDS } else { 16 * BATCH_IDS };
        let share = |(index, first): (usize, u32)| Share {
            feed: self.clone(),
            ids: first..ids.min(first.saturating_add(most)),
            state: states.get(index).cloned(),
            is_dust: false,
        };
        (0..ids).step_by(most as usize).enumerate().map(share).collect()
    }

    /// How many identities are gone through to draw it. Of flocks, the first ones are the selection.
    pub fn reach(&self) -> u32 {
        if flocks(&self.sample) > 1 { self.sample.selected() } else { self.sample.count }
    }
}

/// A batch of a field's identities.
#[derive(Clone)]
pub struct Share {
    pub feed: Rc<Feed>,
    pub ids: Range<u32>,
    pub state: Option<Rc<Buffer>>,
    pub is_dust: bool,
}

impl Share {
    /// The indices that `selected_id` takes.
    pub fn indices(&self) -> usize {
        let (ids, sample) = (self.ids.len(), &self.feed.sample);
        match flocks(sample) as usize {
            1 => ids.div_ceil(SLOTS as usize) * sample.moment.slots as usize,
            flocks => ids.next_multiple_of(flocks),
        }
    }

    pub fn images(&self) -> usize {
        if self.is_dust { 1 } else { self.feed.sample.code.images as usize }
    }

    pub fn glsl(&self) -> String {
        let dust = if self.is_dust { "#define OF_DUST\n" } else { "" };
        format!("#define IMAGES {}\n{dust}{}", self.images(), self.feed.text)
    }

    /// Sets all that the feed's text reads in `program`, which is the current one.
    pub fn bind(&self, program: &Program) {
        self.feed.bind(program);
        self.bind_batch(program);
    }

    /// Sets only what differs from batch to batch.
    pub fn bind_batch(&self, program: &Program) {
        self.state.iter().for_each(|state| state.bind_storage());
        let ids = self.ids.len() as u32;
        program.set(&[
            ("u_first_id", Uniform::Natural(self.ids.start)),
            ("u_ids", Uniform::Natural(ids)),
            ("u_members", Uniform::Natural(ids.div_ceil(flocks(&self.feed.sample)))),
        ]);
    }
}

fn flocks(sample: &Sample) -> u32 {
    if sample.code.has_state { 1 } else { sample.code.flocks }
}

/// Its type in GLSL, and its value.
fn declared(value: &fields::Uniform) -> (String, Uniform<'_>) {
    let (kind, value) = match value {
        &fields::Uniform::Bool(is_on) => ("bool", Uniform::Integer(is_on.into())),
        &fields::Uniform::Int(value) => ("int", Uniform::Integer(value)),
        &fields::Uniform::Uint(value) => ("uint", Uniform::Natural(value)),
        &fields::Uniform::Float(value) => ("float", Uniform::Float(value)),
        &fields::Uniform::Vec2(value) => ("vec2", Uniform::Pair(value)),
        &fields::Uniform::Vec3(value) => ("vec3", Uniform::Triple(value)),
        fields::Uniform::Vec4(value) => ("vec4", Uniform::Quads(std::slice::from_ref(value))),
        fields::Uniform::Vec4s(all) => {
            return (format!("vec4[{}]", all.len()), Uniform::Quads(all));
        }
    };
    (kind.to_owned(), value)
}
