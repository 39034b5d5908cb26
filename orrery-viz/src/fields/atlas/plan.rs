//! How the tracers are shared among the families, and what each must then give. No tracer is ever read.

use crate::fields::SLOTS;

/// A population of tracers. Each has two planes of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The stars of the disc, the bulge and the bar.
    Old,
    /// The stars of the arms, their clusters, and the halo.
    Young,
    /// H II regions and the veil.
    Nebulae,
    /// What darkens the rest.
    Dust,
}

impl Family {
    /// In the order of their identities.
    pub const ALL: [Self; 4] = [Self::Old, Self::Young, Self::Nebulae, Self::Dust];

    /// The identities after which the families repeat. With fewer, one would be missing.
    pub(super) const CYCLE: u32 = 16 * SLOTS;

    /// Its blocks of 256 identities in each cycle. Dust has the finest detail.
    pub(super) fn blocks(self) -> u32 {
        [4, 4, 2, 6][self as usize]
    }

    /// Its first identity.
    fn start(self) -> u32 {
        Self::ALL[..self as usize].iter().map(|family| family.blocks() * SLOTS).sum()
    }

    /// The family of an identity.
    pub fn of(id: u32) -> Self {
        Self::ALL[Self::ALL[1..].partition_point(|next| next.start() <= id % Self::CYCLE)]
    }

    /// The same for shaders.
    pub(super) fn glsl() -> String {
        let [_, young, nebulae, dust] = Self::ALL.map(Self::start);
        format!(
            "const int OLD = 0, YOUNG = 1, NEBULAE = 2, DUST = 3;
            int family_of(uint id) {{
                id %= {}u;
                return int(id >= {young}u) + int(id >= {nebulae}u) + int(id >= {dust}u);
            }}\n",
            Self::CYCLE
        )
    }
}

/// All that planning knows of a family, or of the whole field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The tracers whose orbits are advanced.
    pub simulated: u32,
    /// Those that are drawn. It is exact for whole blocks, and the mean for a last, partial one.
    pub selected: f64,
}

/// The summaries of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// In the order of [`Family::ALL`].
    pub families: [Summary; 4],
    /// All of them together.
    pub field: Summary,
}

impl Plan {
    /// For `count` tracers, of which `slots` in each 256 are drawn.
    pub fn new(count: u32, slots: u32) -> Self {
        let share = f64::from(slots) / f64::from(SLOTS);
        let summary = |simulated| Summary { simulated, selected: f64::from(simulated) * share };
        let (cycles, rest) = (count / Family::CYCLE, count % Family::CYCLE);
        let families = Family::ALL.map(|family| {
            let each = family.blocks() * SLOTS;
            summary(cycles * each + rest.saturating_sub(family.start()).min(each))
        });
        Self { families, field: summary(count) }
    }

    /// What multiplies each tracer's even share of the field's light, so that the family shines the same
    /// however few of it are drawn.
    pub fn gain(&self, family: Family) -> f64 {
        self.field.selected / self.drawn(family)
    }

    /// The spacing of the family's tracers, were they spread over a unit of area. They are blurred in
    /// proportion, so that fewer make a softer picture and not a noisier one.
    pub fn grain(&self, family: Family) -> f64 {
        self.drawn(family).sqrt().recip()
    }

    fn drawn(&self, family: Family) -> f64 {
        self.families[family as usize].selected.max(1.0)
    }
}
