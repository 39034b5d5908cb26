//! How the tracers are shared among the families, and what each must then give. No tracer is ever read.

use crate::fields::SLOTS;

/// A population of tracers. Each has two planes of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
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

    /// The family of an identity, for shaders.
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

/// How many tracers one frame draws: exactly for whole blocks, and on average for a last, partial one.
pub(super) struct Plan {
    /// In the order of [`Family::ALL`].
    families: [f64; 4],
    field: f64,
}

impl Plan {
    /// For `count` tracers, of which `slots` in each 256 are drawn.
    pub fn new(count: u32, slots: u32) -> Self {
        let selected = |count| f64::from(count) * (f64::from(slots) / f64::from(SLOTS));
        let (cycles, rest) = (count / Family::CYCLE, count % Family::CYCLE);
        let families = Family::ALL.map(|family| {
            let each = family.blocks() * SLOTS;
            selected(cycles * each + rest.saturating_sub(family.start()).min(each))
        });
        Self { families, field: selected(count) }
    }

    /// What multiplies each tracer's even share of the field's light, so that the family shines the same
    /// however few of it are drawn.
    pub fn gain(&self, family: Family) -> f64 {
        self.field / self.drawn(family)
    }

    /// The spacing of the family's tracers, were they spread over a unit of area. They are blurred in
    /// proportion, so that fewer make a softer picture and not a noisier one.
    pub fn grain(&self, family: Family) -> f64 {
        self.drawn(family).sqrt().recip()
    }

    fn drawn(&self, family: Family) -> f64 {
        self.families[family as usize].max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{Family, Plan, SLOTS};

    fn family_of(id: u32) -> Option<Family> {
        Family::ALL.into_iter().rfind(|family| family.start() <= id % Family::CYCLE)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), cases: 48, ..Default::default() })]

        #[test]
        fn a_plan_counts_what_a_census_would(count in 4096..40_000u32, slots in 160..=256u32) {
            let plan = Plan::new(count, slots);
            for (family, selected) in Family::ALL.into_iter().zip(plan.families) {
                let census = (0..count).filter(|&id| family_of(id) == Some(family)).count();
                prop_assert_eq!(selected * f64::from(SLOTS), census as f64 * f64::from(slots));
                prop_assert!((selected * plan.gain(family) / plan.field - 1.0).abs() < 1e-12);
            }
        }

        #[test]
        fn a_plan_loses_no_tracer_up_to_the_last_identity(spare in 0..10_000u32) {
            let tracers: f64 = Plan::new(u32::MAX - spare, SLOTS).families.iter().sum();
            prop_assert_eq!(tracers, f64::from(u32::MAX - spare));
        }
    }
}
